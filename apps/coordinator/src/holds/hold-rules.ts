import type { HoldCause, LoginRefusal } from '@muster/contracts';

/** With the back-off below, a lone run lasts through an outage of two hours. */
export const MAX_REFUSALS = 20;
const FIRST_WAIT_SECONDS = 5;
const LONGEST_BACK_OFF_SECONDS = 600;
/** A weekly window fits, and a time that was misread does not hold work for good. */
const LONGEST_WAIT_SECONDS = 8 * 86_400;
/** How many trials may fail before a provider's own short waits are lengthened. */
const TRUSTED_TRIALS = 3;

export interface Standing {
  cause: HoldCause;
  /** Until it is due: 0 once it is, and null if a person must act. */
  secondsLeft: number | null;
  failedTrials: number;
}

export function needsPerson(cause: HoldCause): boolean {
  return cause === 'bad_key' || cause === 'no_credit';
}

function backOff(times: number): number {
  return times < 0 ? 0 : Math.min(FIRST_WAIT_SECONDS * 2 ** times, LONGEST_BACK_OFF_SECONDS);
}

/** A login's hold after a refusal, or nothing if the hold that it has covers that. */
export function afterRefusal(
  before: Standing | undefined,
  { cause, waitSeconds }: Pick<LoginRefusal, 'cause' | 'waitSeconds'>,
): Standing | undefined {
  if (needsPerson(cause))
    return before?.cause === cause ? undefined : { cause, secondsLeft: null, failedTrials: 0 };
  const stated = waitSeconds ? Math.min(waitSeconds, LONGEST_WAIT_SECONDS) : undefined;
  // Calls that were under way when it began are refused too, and say nothing of how long it lasts.
  if (before?.secondsLeft)
    return stated && stated > before.secondsLeft + 1 ? { ...before, cause, secondsLeft: stated } : undefined;
  const failedTrials = before?.secondsLeft === 0 ? before.failedTrials + 1 : 0;
  const secondsLeft = stated
    ? Math.max(stated, backOff(failedTrials - TRUSTED_TRIALS))
    : backOff(failedTrials);
  return { cause, secondsLeft, failedTrials };
}
