import {
  type Assignment,
  checkAgainst,
  type FailureReason,
  formatPath,
  headOf,
  LIMITS,
  messageOf,
  type Outcome,
  outcomeSchema,
  type RunResult,
  storableText,
  tailOf,
} from '@muster/contracts';
import type { StopReason } from './executor';
import type { Secrets } from './secrets';

/** For each of the three lists of files, so that an outcome always fits in one message. */
const FILE_LIST_BYTES = 200 * 1024;

export function failed(reason: FailureReason, message: string): Outcome {
  return { status: 'failed', failure: { reason, message } };
}

function cleanFiles(files: string[] | undefined): string[] | undefined {
  let bytes = 0;
  return files
    ?.slice(0, LIMITS.filesPerResult)
    .map(storableText)
    .filter((file) => (bytes += Buffer.byteLength(JSON.stringify(file))) <= FILE_LIST_BYTES);
}

function cleanTexts(outcome: Outcome, secrets: Secrets): Outcome {
  const tail = (text: string): string => tailOf(storableText(secrets.maskTail(text)), LIMITS.summary);
  const result: RunResult | undefined = outcome.result && {
    ...outcome.result,
    summary: tail(outcome.result.summary),
    filesCreated: cleanFiles(outcome.result.filesCreated),
    filesModified: cleanFiles(outcome.result.filesModified),
    filesDeleted: cleanFiles(outcome.result.filesDeleted),
  };
  if (outcome.status !== 'failed' && outcome.status !== 'paused')
    return { status: outcome.status, result } as Outcome;
  const { reason, message, output } = outcome.failure;
  const failure = {
    reason,
    message: headOf(storableText(secrets.mask(message)), LIMITS.summary),
    output: output && tail(output),
  };
  return { status: outcome.status, failure, result };
}

/** Makes whatever an executor gave into an outcome that the coordinator accepts: masked, clamped and valid. */
export function cleanOutcome(outcome: Outcome, secrets: Secrets): Outcome {
  let fault: string;
  try {
    const checked = checkAgainst(outcomeSchema, cleanTexts(outcome, secrets));
    if (checked.ok) return checked.value;
    fault = checked.faults.map(({ path, message }) => `${formatPath(path)}: ${message}`).join('; ');
  } catch (error) {
    fault = messageOf(error);
  }
  const message = `The executor gave an invalid outcome (${fault}). Return a string, nothing, or an outcome.`;
  return cleanTexts(failed('executor_error', message), secrets);
}

export function timedOut(
  status: 'failed' | 'paused',
  timeoutSeconds: Assignment['timeoutSeconds'],
  returned: Outcome | undefined,
): Outcome {
  const output = returned?.status === 'failed' ? returned.failure.output : undefined;
  const message = `Timed out after ${timeoutSeconds} s.`;
  return { status, failure: { reason: 'timeout', message, output }, result: returned?.result };
}

/** What to report for a run whose signal was aborted. Nothing, if the run is to go back to the queue. */
export function outcomeAfterStop(
  reason: StopReason,
  { work, timeoutSeconds }: Pick<Assignment, 'work' | 'timeoutSeconds'>,
  returned: Outcome | undefined,
): Outcome | undefined {
  // The branch has moved, and nothing can take that back.
  if (work.kind === 'merge' && returned?.status === 'completed') return returned;
  const result = returned?.result;
  switch (reason) {
    case 'cancelled':
      return { status: 'cancelled', result };
    case 'timeout':
      return timedOut('failed', timeoutSeconds, returned);
    case 'lease_lost':
    case 'shutdown':
      return undefined;
  }
}
