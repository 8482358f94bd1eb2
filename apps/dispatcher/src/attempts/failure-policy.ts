import type { FailureReason, Stage } from '@muster/contracts';
import type { Progress, Rules } from './progress';

export const MAX_SEND_BACKS = 3;
export const MAX_STAGE_REPEATS = 2;
const MAX_BACK_OFF_SECONDS = 60;

/** Another attempt would meet the same end, until a person acts or hours have passed. */
const HOPELESS: readonly FailureReason[] = [
  'runner_lost',
  'agent_not_found',
  'not_logged_in',
  'usage_limit',
  'unknown_price',
];

export type Remedy = 'repeat-stage' | 'send-back' | 'repair' | 'retry' | 'give-up';

/** What to do about a stage that failed. */
export function remedyFor(stage: Stage, reason: FailureReason, used: Progress['used'], rules: Rules): Remedy {
  // The work is safe in a ref, so a remote that did not answer is no reason to do it again.
  if (reason === 'git_failed' && stage !== 'execute' && used.repeats < MAX_STAGE_REPEATS)
    return 'repeat-stage';
  const isRejected = reason === 'merge_conflict' || reason === 'check_failed';
  if (stage === 'merge' && isRejected && used.sendBacks < MAX_SEND_BACKS) return 'send-back';
  if (reason === 'check_failed' && used.repairs < rules.repairs) return 'repair';
  return used.retries < rules.retries && !HOPELESS.includes(reason) ? 'retry' : 'give-up';
}

/** 1 s before the first retry, and twice as long before each further one. */
export function backOffSeconds(retriesSoFar: number): number {
  return Math.min(2 ** retriesSoFar, MAX_BACK_OFF_SECONDS);
}
