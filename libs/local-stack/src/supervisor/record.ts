import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../files';
import { runFolder } from '../home';
import { identitySchema } from '../processes/identity';
import { processRecordSchema } from '../processes/kept-process';
import { stackOptionsSchema } from './options';

/** What a supervisor has started. Only the holder of the lock writes it. */
const stackRecordSchema = z.object({
  supervisor: identitySchema,
  /** The process with which the stack ends, if any. */
  caller: identitySchema.optional(),
  phase: z.enum(['starting', 'running', 'stopping']),
  url: z.string(),
  options: stackOptionsSchema,
  processes: z.array(processRecordSchema),
});
export type StackRecord = z.infer<typeof stackRecordSchema>;

const recordFile = (home: string): string => join(runFolder(home), 'stack.json');

export function readRecord(home: string): StackRecord | undefined {
  return readJsonFile(recordFile(home), stackRecordSchema);
}

export function writeRecord(home: string, record: StackRecord): void {
  writeJsonFile(recordFile(home), record);
}

export function removeRecord(home: string): void {
  rmSync(recordFile(home), { force: true });
}
