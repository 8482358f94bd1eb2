import { z } from 'zod';
import { timeSchema } from './times';
import type { CoderLogEntry } from './types';

const partSchema = z.object({
  type: z.string(),
  text: z.string().default(''),
  tool_call_id: z.string().default(''),
  tool_name: z.string().default(''),
  args: z.unknown().optional(),
  result: z.unknown().optional(),
  is_error: z.boolean().default(false),
});

type Part = z.infer<typeof partSchema>;

export const messageSchema = z.object({
  id: z.number(),
  role: z.string(),
  created_at: timeSchema,
  content: z.array(partSchema).nullish(),
});
export type ChatMessage = z.infer<typeof messageSchema>;

/** A model splits its text at each citation. */
function joinTexts(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts.filter(({ type }) => type !== 'source')) {
    const last = joined.at(-1);
    if (last?.type === 'text' && part.type === 'text') last.text += part.text;
    else joined.push({ ...part });
  }
  return joined;
}

/** Files, sources and whatever kinds Coder adds are left out. */
export function entriesOf({ id, role, created_at: time, content }: ChatMessage): CoderLogEntry[] {
  if (role === 'system') return [];
  return joinTexts(content ?? []).flatMap((part): CoderLogEntry[] => {
    const tool = { id: part.tool_call_id, name: part.tool_name, failed: part.is_error };
    switch (part.type) {
      case 'text':
        return [{ id, time, kind: role === 'user' ? 'input' : 'output', text: part.text }];
      case 'reasoning':
        return [{ id, time, kind: 'thought', text: part.text }];
      case 'tool-call':
        return [{ id, time, kind: 'tool_call', text: JSON.stringify(part.args ?? {}), tool }];
      case 'tool-result':
        return [{ id, time, kind: 'tool_result', text: JSON.stringify(part.result ?? null), tool }];
      default:
        return [];
    }
  });
}
