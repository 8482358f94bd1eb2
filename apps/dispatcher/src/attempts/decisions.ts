import { headOf, type TaskDecision } from '@muster/contracts';
import type { Progress } from './progress';

const MAX_DECISIONS = 30;
const MAX_REASON = 1000;

/** Adds to the record from which "muster why" explains a task. */
export function noted(
  progress: Progress,
  decision: Omit<TaskDecision, 'at' | 'attempt'>,
  now: string,
): Progress {
  const entry = {
    ...decision,
    reason: headOf(decision.reason, MAX_REASON),
    at: now,
    attempt: progress.attempts,
  };
  return { ...progress, decisions: [...(progress.decisions ?? []), entry].slice(-MAX_DECISIONS) };
}
