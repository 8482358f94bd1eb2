import type { CallToolRequest, CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { DelegatingTool, ToolOutput } from '@muster/agent';
import type { Checkpoints, RunContext } from '@muster/client/runner';
import {
  type JsonSchema,
  messageOf,
  SPAWN_META_KEY,
  type SpawnMeta,
  type SpawnResult,
  spawnResultSchema,
} from '@muster/contracts';
import { z } from 'zod';
import { askGateway, type Gateway } from './gateway-mcp';

/** The tools that set other agents to work on the caller's files. */
const SHARING_FILES = ['spawn_agents', 'request_operation', 'draft_plan', 'start_discussion'];

const waitingSchema = z.object({ isWaiting: z.literal(true) });
const spawnedSchema = z.object({ total: z.number(), results: z.array(spawnResultSchema) });

async function callTool(
  gateway: Gateway,
  params: CallToolRequest['params'],
  signal: AbortSignal,
): Promise<CallToolResult> {
  try {
    return (await askGateway(gateway, signal, (client) => client.callTool(params))) as CallToolResult;
  } catch (error) {
    return { isError: true, content: [{ type: 'text', text: messageOf(error) }] };
  }
}

function outputOf({ content, isError }: CallToolResult): ToolOutput {
  return { text: content.flatMap((item) => (item.type === 'text' ? item.text : [])).join('\n'), isError };
}

/** Brings a sub-agent's changes into its parent's files, and says how that went. */
async function absorb(checkpoints: Checkpoints, result: SpawnResult): Promise<string | undefined> {
  const { status, commit, base_commit: baseCommit } = result;
  if (!commit || !baseCommit || commit === baseCommit) return undefined;
  // A resumed sub-agent reports only what it changes from then on, so a paused one's work is taken now.
  if (status !== 'completed' && status !== 'paused')
    return 'Its changes so far were not applied to your files, and resuming it will not apply them.';
  const { conflict } = await checkpoints.absorb({ commit, baseCommit });
  return conflict === undefined
    ? 'Its changes are now in your working folder.'
    : `Its changes conflict with your files, so none were applied: ${conflict}`;
}

/** With `checkpoints`, the other agents start from the caller's files, and their changes come back. */
function callThrough(gateway: Gateway, name: string, checkpoints?: Checkpoints): DelegatingTool['delegate'] {
  return async (input, callKey, signal) => {
    const meta: SpawnMeta = { callKey, startFrom: await checkpoints?.save() };
    const answer = await callTool(
      gateway,
      { name, arguments: input, _meta: { [SPAWN_META_KEY]: meta } },
      signal,
    );
    if (waitingSchema.safeParse(answer._meta?.[SPAWN_META_KEY]).success) return 'waiting';
    const spawned = spawnedSchema.safeParse(answer.structuredContent).data;
    if (!spawned || !checkpoints) return outputOf(answer);

    const results: (SpawnResult & { files?: string })[] = [];
    for (const result of spawned.results)
      results.push({ ...result, files: await absorb(checkpoints, result) });
    return { text: JSON.stringify({ total: spawned.total, results }) };
  };
}

/** The tools of the gateway's MCP endpoint. Only the gateway knows which of them this run may use. */
export async function openCoordinationTools(context: RunContext, token: string): Promise<DelegatingTool[]> {
  const gateway = { url: context.mcpUrl, token };
  const { tools } = await askGateway(gateway, context.signal, (client) => client.listTools());
  return tools.map(({ name, description = '', inputSchema }) => {
    const startsSubAgents = SHARING_FILES.includes(name);
    const delegate = callThrough(gateway, name, startsSubAgents ? context.checkpoints : undefined);
    return { name, description, inputSchema: inputSchema as JsonSchema, startsSubAgents, delegate };
  });
}
