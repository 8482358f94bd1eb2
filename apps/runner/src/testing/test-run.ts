import type { RunContext, StopReason } from '@muster/client/runner';
import type { Assignment, EntryContent, EntryType } from '@muster/contracts';
import { randomUUID } from 'node:crypto';

export interface TestRun {
  context: RunContext;
  entries: EntryContent[];
  /** The reason of each `waitFor`, in order. */
  waits: string[];
  /** The joined text of the entries of one type. */
  textOf(type: EntryType): string;
  abort(reason: StopReason): void;
}

/** A run for testing an executor with no stack. `ask` stands for the coordinator. */
export function createTestRun(
  directory: string,
  assignment: Partial<Assignment> = {},
  ask: RunContext['ask'] = (operation) =>
    Promise.reject(new Error(`This test does not expect ${operation}.`)),
): TestRun {
  const controller = new AbortController();
  const entries: EntryContent[] = [];
  const waits: string[] = [];
  return {
    entries,
    waits,
    textOf: (type) => entries.flatMap((entry) => (entry.type === type ? entry.text : [])).join(''),
    abort: (reason) => controller.abort(reason),
    context: {
      assignment: {
        runId: randomUUID(),
        fence: 1,
        projectId: 'test',
        work: { kind: 'command', command: 'true' },
        ...assignment,
      },
      directory,
      signal: controller.signal,
      ask,
      write: async (entry) => void entries.push(entry),
      waitFor: (reason, condition) => {
        waits.push(reason);
        return condition();
      },
    },
  };
}
