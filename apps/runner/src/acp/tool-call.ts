import type { Diff, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { LIMITS, tailOf } from '@muster/contracts';
import { z } from 'zod';

const MAX_TERMINAL_OUTPUT = 16 * LIMITS.transcriptEntry;

/** What adapters put in `_meta` because the protocol has, or had, no place for it. */
const terminalSchema = z.object({ data: z.string() }).optional();
const metaSchema = z
  .object({
    claudeCode: z.object({ toolName: z.string().optional() }).optional(),
    terminal_output: terminalSchema,
    terminal_output_delta: terminalSchema,
  })
  .catch({});

/** All that the agent has said so far about one tool call. */
export interface ToolCall {
  id: string;
  name: string;
  title: string;
  kind: ToolKind;
  input?: unknown;
  output?: unknown;
  paths: string[];
  diffs: Diff[];
  text: string;
  terminalOutput: string;
}

export function applyUpdate(call: ToolCall | undefined, update: ToolCallUpdate): ToolCall {
  const meta = metaSchema.parse(update._meta);
  const title = update.title ?? call?.title ?? 'tool';
  const diffs = update.content?.filter((item) => item.type === 'diff') ?? [];
  const texts = update.content?.flatMap((item) =>
    item.type === 'content' && item.content.type === 'text' ? item.content.text : [],
  );
  const paths = [...(update.locations ?? []), ...diffs].map(({ path }) => path);
  const printed = (meta.terminal_output ?? meta.terminal_output_delta)?.data ?? '';
  return {
    id: update.toolCallId,
    name: update.name ?? meta.claudeCode?.toolName ?? call?.name ?? title,
    title,
    kind: update.kind ?? call?.kind ?? 'other',
    input: update.rawInput ?? call?.input,
    output: update.rawOutput ?? call?.output,
    paths: [...new Set([...(call?.paths ?? []), ...paths])],
    diffs: diffs.length > 0 ? diffs : (call?.diffs ?? []),
    text: texts?.join('\n') ?? call?.text ?? '',
    terminalOutput: tailOf((call?.terminalOutput ?? '') + printed, MAX_TERMINAL_OUTPUT),
  };
}

/** Its input as JSON. Gemini CLI, and Codex for edits, do not tell the input, so what they do tell stands in. */
export function inputOf({ input, title, diffs }: ToolCall): string {
  const changes = diffs.map(({ path, oldText, newText }) => ({ path, oldText, newText }));
  return JSON.stringify(input ?? { title, ...(changes.length > 0 && { changes }) });
}

export function resultOf({ output, text, terminalOutput }: ToolCall): string {
  if (typeof output === 'string') return output;
  return terminalOutput || text || (output === undefined ? '' : JSON.stringify(output));
}
