import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { headOf, type JsonSchema } from '@muster/contracts';
import { z } from 'zod';

const MAX_PAGES = 1000;
const MAX_TOOLS = 2000;
const DESCRIPTION_LENGTH = 4000;

const fields = z.record(z.string(), z.unknown());
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
/** More lenient than the SDK's, for which one sloppy tool spoils the whole list. */
const toolSchema = z.object({
  name: z.string().min(1).max(500),
  description: z.string().catch(''),
  inputSchema: fields.catch({}),
  annotations: fields.catch({}),
  execution: fields.catch({}),
});

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  isReadOnly: boolean;
}

/** Providers want an object with properties at the top, and no alternatives there. The server checks the rest. */
function portableSchema(schema: JsonSchema): JsonSchema {
  const { $schema: _dialect, anyOf, oneOf, allOf, ...rest } = schema;
  const parts = [anyOf, oneOf, allOf, schema].flat();
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(part?.properties ?? {})));
  return { ...rest, type: 'object', properties };
}

/** Reads every page of `tools/list`. */
export async function listTools(client: Client): Promise<ListedTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, ListedTool>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, pageSchema);
    for (const item of page.tools) {
      const tool = toolSchema.safeParse(item).data;
      // A tool that runs only as an MCP task cannot be called in the ordinary way.
      if (!tool || tool.execution.taskSupport === 'required') continue;
      tools.set(tool.name, {
        name: tool.name,
        description: headOf(tool.description || tool.name, DESCRIPTION_LENGTH),
        inputSchema: portableSchema(tool.inputSchema),
        isReadOnly: tool.annotations.readOnlyHint === true,
      });
    }
    cursor = page.nextCursor && !cursors.has(page.nextCursor) ? page.nextCursor : undefined;
    if (cursor) cursors.add(cursor);
    if (cursors.size >= MAX_PAGES || tools.size > MAX_TOOLS) {
      throw new Error(`It lists more than ${MAX_TOOLS} tools or ${MAX_PAGES} pages.`);
    }
  } while (cursor);
  return [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
