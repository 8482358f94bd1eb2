import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { FLEET_ERROR_CODES, toJsonSchema } from '@muster/contracts';
import { z } from 'zod';
import type { FleetTool } from './tool';

const failureFields = {
  error: z.string().optional(),
  error_code: z.enum(FLEET_ERROR_CODES).optional(),
  details: z.record(z.string(), z.unknown()).nullish(),
};

/** Without what only costs a model tokens: the dialect, and the pattern that a format already states. */
function lean(schema: z.ZodType, io: 'input' | 'output'): Tool['inputSchema'] {
  const text = JSON.stringify(
    toJsonSchema(schema, io),
    function (this: { format?: string }, key, value: unknown) {
      const isImplied = key === 'pattern' && this.format !== undefined;
      const isNoLimit = typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER;
      return key === '$schema' || isImplied || isNoLimit ? undefined : value;
    },
  );
  return JSON.parse(text) as Tool['inputSchema'];
}

export function describeTool({ name, title, description, effect, input, output }: FleetTool): Tool {
  return {
    name,
    title,
    description,
    inputSchema: lean(input, 'input'),
    // Clients hold a failure to this schema too, so only `success` is required.
    outputSchema: lean(
      z.object({ success: z.boolean(), ...output.partial().shape, ...failureFields }),
      'output',
    ),
    annotations: { title, readOnlyHint: effect === 'reads', destructiveHint: effect === 'destroys' },
  };
}
