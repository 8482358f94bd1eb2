import { Freeze, type RunContext, Secrets, type StopReason } from '@muster/client/runner';
import {
  type Assignment,
  type EntryContent,
  type EntryType,
  type Permissions,
  withDefaults,
} from '@muster/contracts';
import { randomUUID } from 'node:crypto';

export interface TestRun {
  context: RunContext;
  entries: EntryContent[];
  /** The reason of each `waitFor`, in order. */
  waits: string[];
  /** The joined text of the entries of one type. */
  textOf(type: EntryType): string;
  abort(reason: StopReason): void;
  notify(): void;
  freeze: Freeze;
  /** Aborts the signal that `warnOfTimeout` gives. */
  warnOfTimeout(): void;
}

export function createTestSession(permissions: Permissions = {}): NonNullable<Assignment['session']> {
  const authority = { permissions: withDefaults(permissions, { isSupervisor: true }), folders: null };
  const token = 'the-token-of-the-run';
  return {
    id: randomUUID(),
    runNumber: 1,
    isSubAgent: false,
    token,
    mcpServers: {},
    authority,
    briefing: '',
  };
}

/** A run for testing an executor with no stack. `ask` stands for the coordinator. */
export function createTestRun(
  directory: string,
  assignment: Partial<Assignment> = {},
  ask: RunContext['ask'] = (operation) =>
    Promise.reject(new Error(`This test does not expect ${operation}.`)),
): TestRun {
  const controller = new AbortController();
  const warning = new AbortController();
  const secrets = new Secrets(assignment.session ? [assignment.session.token] : []);
  const entries: EntryContent[] = [];
  const waits: string[] = [];
  const listeners = new Set<() => void>();
  const freeze = new Freeze();
  return {
    freeze,
    notify: () => listeners.forEach((listener) => listener()),
    entries,
    waits,
    textOf: (type) => entries.flatMap((entry) => (entry.type === type ? entry.text : [])).join(''),
    abort: (reason) => controller.abort(reason),
    warnOfTimeout: () => warning.abort('timeout' satisfies StopReason),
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
      mcpUrl: 'http://127.0.0.1:1/mcp',
      ask,
      secondsWorked: () => 0,
      freeze,
      onNotify: (listener) => {
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
      warnOfTimeout: () => warning.signal,
      mask: (text, more = []) => {
        secrets.add(more);
        return secrets.mask(text);
      },
      write: async (entry) => void entries.push(entry),
      waitFor: (reason, condition) => {
        waits.push(reason);
        return condition();
      },
    },
  };
}
