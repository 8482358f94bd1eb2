import type { FailureReason, TriageAction } from '@muster/contracts';
import type { Feedback, Progress, Rules } from './progress';

export const MAX_SEND_BACKS = 3;
export const MAX_STAGE_REPEATS = 2;
export const MAX_TRIAGES = 3;
const MAX_BACK_OFF_SECONDS = 60;

/** No agent can mend these. */
const NEEDS_A_PERSON: readonly FailureReason[] = [
  'not_logged_in',
  'no_credit',
  'provider_limit',
  'usage_limit',
  'unknown_price',
];
/** Another attempt would meet the same end, until a person acts or hours have passed. */
const HOPELESS: readonly FailureReason[] = [...NEEDS_A_PERSON, 'runner_lost', 'agent_not_found'];

export type Remedy =
  'repeat-stage' | 'send-back' | 'rework' | 'repair' | 'retry' | 'triage' | 'escalate' | 'give-up';

/** What to do about a stage that failed. */
export function remedyFor(
  { stage, failure: { reason }, paused }: Feedback,
  used: Progress['used'],
  rules: Rules,
): Remedy {
  // The work is safe in a ref, so a remote that did not answer is no reason to do it again.
  if (reason === 'git_failed' && stage !== 'execute' && used.repeats < MAX_STAGE_REPEATS)
    return 'repeat-stage';
  const isRejected = reason === 'merge_conflict' || reason === 'check_failed';
  if (stage === 'merge' && isRejected && used.sendBacks < MAX_SEND_BACKS) return 'send-back';
  if (reason === 'check_failed' && used.repairs < rules.repairs) return 'repair';
  if (reason === 'rejected') {
    // A command would only do the same again.
    if (rules.command === undefined && (used.rejections ?? 0) + 1 < (rules.reviews ?? 0)) return 'rework';
  } else if (used.retries < rules.retries && !HOPELESS.includes(reason) && !(paused && rules.triage)) {
    return 'retry';
  }
  if (!rules.triage) return 'give-up';
  return NEEDS_A_PERSON.includes(reason) || (used.triages ?? 0) >= MAX_TRIAGES ? 'escalate' : 'triage';
}

/** What triage may choose from, in the order in which the rules prefer it when no model answers. */
export function triageActionsFor({ feedback, assignedTo }: Progress, rules: Rules): TriageAction[] {
  const canReassign = rules.command === undefined && assignedTo !== null;
  return [
    ...(feedback?.paused ? (['resume'] as const) : []),
    ...(canReassign ? (['reassign'] as const) : []),
    'escalate',
    'retry',
  ];
}

/** 1 s before the first retry, and twice as long before each further one. */
export function backOffSeconds(retriesSoFar: number): number {
  return Math.min(2 ** retriesSoFar, MAX_BACK_OFF_SECONDS);
}
