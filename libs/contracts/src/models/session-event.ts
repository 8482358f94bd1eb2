import { z } from 'zod';
import { LIMITS } from '../limits';
import { headOf } from '../text';
import type { EntryContent } from './transcript';

/** What an executor of the HTTP runner protocol reports while it works. Further fields are kept as they are. */
export const sessionEventSchema = z.looseObject({
  event_type: z.string().max(100),
  session_id: z.string(),
  timestamp: z.string().max(100),
  role: z.string().nullish(),
  content: z.array(z.looseObject({ text: z.unknown().optional() })).nullish(),
  tool_name: z.string().nullish(),
});
export type SessionEvent = z.infer<typeof sessionEventSchema>;

/** The text of an assistant's message. The last of them is the session's result. */
export function answerIn({ event_type, role, content }: SessionEvent): string | undefined {
  const text = content?.[0]?.text;
  return event_type === 'message' && role === 'assistant' && typeof text === 'string' ? text : undefined;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? {});
}

/** An event as entries of a transcript, of any length. `callId` pairs a tool's call with its result. */
export function entriesOf(event: SessionEvent, callId: string): EntryContent[] {
  if (event.event_type === 'message') {
    const texts = (event.content ?? []).flatMap(({ text }) => (typeof text === 'string' ? text : []));
    return texts.map((text) => ({ type: event.role === 'user' ? 'prompt' : 'message', text: `${text}\n` }));
  }
  // This event repeats the input, so `pre_tool` adds nothing.
  if (event.event_type !== 'post_tool') return [];
  const tool = { id: callId, name: headOf(event.tool_name ?? 'tool', LIMITS.title) };
  return [
    { type: 'tool_call', text: asText(event.tool_input), tool },
    {
      type: 'tool_result',
      text: asText(event.error || (event.tool_output ?? '')),
      tool: { ...tool, status: event.error ? 'failed' : 'completed' },
    },
  ];
}
