import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { MusterError, toFault } from '@muster/contracts';
import { z } from 'zod';

type SetHandler = Server['setRequestHandler'];

/** Answers malformed parameters with "invalid params" and their place. The SDK calls them an internal error. */
export class CheckedServer extends Server {
  override setRequestHandler(...[requestSchema, handler]: Parameters<SetHandler>): void {
    const schema = requestSchema as z.ZodObject<{ method: z.ZodLiteral }>;
    super.setRequestHandler(z.looseObject({ method: schema.shape.method }), (request, extra) => {
      const { data, error } = schema.safeParse(request);
      if (!error) return handler(data, extra);
      throw new McpError(ErrorCode.InvalidParams, MusterError.fromFaults(error.issues.map(toFault)).message);
    });
  }
}
