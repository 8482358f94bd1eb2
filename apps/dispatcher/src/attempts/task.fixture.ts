import { advance } from './advance';
import { initialProgress } from './progress';

export const CHANGED = { summary: 'did it', commit: 'c', baseCommit: 'b' };

/** A task that has just been unblocked, to be moved on by hand. */
export function task(overrides = {}, start = {}) {
  const rules = { stages: ['execute', 'verify', 'merge'], retries: 0, repairs: 0, ...overrides };
  let ids = 0;
  const world = { rules, unmet: 0, now: '2026-01-01T00:00:00.000Z', newId: () => `id-${++ids}` };
  const self = {
    progress: { ...initialProgress(null), ...start },
    effects: [],
    tell(event) {
      Object.assign(self, advance(self.progress, event, world));
      return self;
    },
    end: (outcome) =>
      self.tell({
        type: 'run-finished',
        runId: self.progress.awaitedRun?.id,
        outcome,
        workedAt: { demands: {} },
      }),
    pass: (result = CHANGED) => self.end({ status: 'completed', result }),
    fail: (reason) =>
      self.end({ status: 'failed', failure: { reason, message: reason, output: 'the output' } }),
    ring: () => self.tell({ type: 'timer-fired', timerId: self.progress.awaitedTimerId }),
    grant: () => self.tell({ type: 'turn-granted' }),
  };
  return self.tell({ type: 'unblocked' });
}
