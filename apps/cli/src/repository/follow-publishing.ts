import type { MusterClient } from '@muster/client';
import type { Run, RunResult } from '@muster/contracts';
import { TextPrinter } from '../inspect/transcript-printer';
import { followRun } from '../sessions/follow-run';
import { CliError, EXIT } from '../support/exit';
import { STOP_SIGNALS } from '../support/following';
import { plain, say } from '../support/output';

/** Follows a run that pushes, and throws unless it completes. A signal cancels it. */
export async function followPublishing(
  client: MusterClient,
  started: Run,
  { json }: { json?: boolean },
): Promise<RunResult> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  for (const signal of STOP_SIGNALS) process.once(signal, interrupt);
  const printer = json ? undefined : new TextPrinter();
  const { status, result, failure } = await followRun(client, started, {
    printer,
    cancel: interrupted.signal,
  }).finally(() => {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  });
  if (status === 'completed' && result) {
    say(plain(result.summary));
    return result;
  }
  if (!failure) throw new CliError('The push was cancelled.', EXIT.interrupted);
  // A check's output has been shown as it came.
  if (failure.output && (json || failure.reason === 'merge_conflict')) say(plain(failure.output).trimEnd());
  const advice =
    failure.reason === 'check_failed' ? ' Nothing was pushed. Mend the branch, and try again.' : '';
  throw new CliError(failure.message + advice);
}
