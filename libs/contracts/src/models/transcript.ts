import { z } from 'zod';
import { LIMITS } from '../limits';
import { timestampSchema } from './common';
import { usageSchema } from './run';

/**
 * `stdout`, `stderr`, `message`, `thought` and `diff` are pieces of a stream: joined, they give the text.
 * A `note` is a line from Muster itself, such as the check that is about to run.
 */
export const ENTRY_TYPES = [
  'stdout',
  'stderr',
  'prompt',
  'message',
  'thought',
  'tool_call',
  'tool_result',
  'usage',
  'diff',
  'note',
] as const;
export type EntryType = (typeof ENTRY_TYPES)[number];

export const entryContentSchema = z.object({
  type: z.enum(ENTRY_TYPES),
  /** Longer text goes on in further entries of the same type. For a tool: its input as JSON, or its output. */
  text: z.string().max(LIMITS.transcriptEntry),
  tool: z
    .object({
      id: z.string().max(LIMITS.title),
      name: z.string().max(LIMITS.title),
      kind: z.string().max(100).optional(),
      status: z.enum(['completed', 'failed']).optional(),
    })
    .optional(),
  usage: usageSchema.optional(),
});
export type EntryContent = z.infer<typeof entryContentSchema>;

export const spooledEntrySchema = entryContentSchema.extend({
  /** Counts from 1 within one lease, so that an entry sent twice is stored once. */
  index: z.int().min(1).max(2e9),
  at: timestampSchema,
});
export type SpooledEntry = z.infer<typeof spooledEntrySchema>;

export const transcriptEntrySchema = entryContentSchema.extend({
  cursor: z.string().describe('Pass it as `cursor` to read what comes after this entry.'),
  fence: z.number().describe('The lease under which it was written.'),
  at: timestampSchema,
});
export type TranscriptEntry = z.infer<typeof transcriptEntrySchema>;
