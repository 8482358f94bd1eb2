import { z } from 'zod';
import { slugSchema, textSchema, timestampSchema, uuidSchema } from './common';

/** Lengths count UTF-16 code units. */
export const DOCUMENT_LIMITS = {
  name: 500,
  length: 2_000_000,
  perProject: 10_000,
  lengthPerProject: 100_000_000,
  /** What one request reads. */
  part: 100_000,
  queryTerms: 32,
} as const;

export const documentNameSchema = textSchema(DOCUMENT_LIMITS.name)
  .regex(/^\P{Cc}*$/u, 'Must not hold control characters.')
  // macOS and Linux spell the same accented file name differently.
  .normalize('NFC')
  .describe('Unique in the project, such as a path.');

export const documentSchema = z.object({
  id: uuidSchema,
  projectId: slugSchema,
  name: z.string(),
  length: z.number().describe('In characters.'),
  version: z.number().describe('Grows by one each time its content is replaced.'),
  createdAt: timestampSchema,
  updatedAt: timestampSchema,
});
export type KnowledgeDocument = z.infer<typeof documentSchema>;

export const documentHitSchema = z.object({
  documentId: uuidSchema,
  name: z.string(),
  line: z.number().describe('Of the snippet, from 1.'),
  snippet: z.string(),
  passage: z.string(),
  offset: z.number().describe('Where the passage starts in the document.'),
  score: z.number(),
  missing: z.array(z.string()).describe('The terms that it lacks. Empty unless no passage has them all.'),
});
export type DocumentHit = z.infer<typeof documentHitSchema>;
