import type { MusterClient } from '@muster/client';
import type { Run, TranscriptEntry } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TextPrinter } from '../inspect/transcript-printer';
import { CANCEL_PATIENCE_MS, OUTAGE_PATIENCE_MS } from '../support/following';
import { errorColors, plain, say } from '../support/output';

const LOOK_MS = 1000;

interface Address {
  projectId: string;
  runId: string;
}

export interface FollowOptions {
  /** Without one, nothing of the transcript is shown. */
  printer?: TextPrinter;
  /** Cancels the run. */
  cancel: AbortSignal;
}

/** The user has just typed the prompt, and the totals come at the end. */
const isWorthShowing = ({ type }: TranscriptEntry): boolean => type !== 'prompt' && type !== 'usage';

async function explainWaits(client: MusterClient, address: Address, signal: AbortSignal): Promise<void> {
  for (let said: string | null = null; ;) {
    await sleep(LOOK_MS, undefined, { signal });
    const { waitingFor } = await client.getRun(address, { signal, retryForMs: OUTAGE_PATIENCE_MS });
    if (waitingFor && waitingFor !== said) say(errorColors.dim(`· ${plain(waitingFor)}`));
    said = waitingFor;
  }
}

/** Shows a run's transcript as it grows, and gives the run once it has ended or a cancel has taken too long. */
export async function followRun(
  client: MusterClient,
  run: Run,
  { printer, cancel }: FollowOptions,
): Promise<Run> {
  const address = { projectId: run.projectId, runId: run.id };
  const over = new AbortController();
  const { signal } = over;

  async function cancelRun(): Promise<void> {
    await client.cancelRun(address, { signal });
    await sleep(CANCEL_PATIENCE_MS, undefined, { signal });
  }
  const onCancel = (): void =>
    void cancelRun()
      .catch(() => undefined)
      .then(() => over.abort());
  if (cancel.aborted) onCancel();
  else cancel.addEventListener('abort', onCancel);
  // It ends by the abort, and an outage shows in the transcript's requests too.
  explainWaits(client, address, signal).catch(() => undefined);

  try {
    const entries = client.transcript(
      { ...address, follow: true },
      { signal, retryForMs: OUTAGE_PATIENCE_MS },
    );
    for await (const entry of entries) if (isWorthShowing(entry)) await printer?.entry(entry, run);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    cancel.removeEventListener('abort', onCancel);
    over.abort();
    await printer?.end();
  }
  return client.getRun(address);
}
