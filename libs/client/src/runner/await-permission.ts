import { lacksFor, type OperationRequest, type Verdict } from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import { sleep } from '../http';
import type { RunContext } from './executor';

/** In case word of the answer is lost, and for a slot that an unrelated run frees. */
const ASK_AGAIN_MS = 2000;

type Answer = Exclude<Verdict, { status: 'waiting' }>;

const WITHDRAWN: Answer = { status: 'denied', reason: 'The request was withdrawn before it was answered.' };

async function askUntilAnswered(
  context: RunContext,
  ask: () => Promise<Verdict>,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  let pause = new AbortController();
  const wake = (): void => pause.abort();
  const stopListening = context.onNotify(wake);
  signal.addEventListener('abort', wake);
  try {
    while (!signal.aborted) {
      pause = new AbortController();
      const verdict = await ask();
      if (verdict.status !== 'waiting') return verdict;
      await sleep(ASK_AGAIN_MS, pause.signal);
    }
    return undefined;
  } finally {
    stopListening();
    signal.removeEventListener('abort', wake);
  }
}

/**
 * Whether a run's agent may do something, for an executor that stays alive while an approval is sought. The run holds
 * no slot meanwhile, and its timeout does not count. Aborting `signal` withdraws the request.
 */
export async function awaitPermission(
  context: RunContext,
  request: OperationRequest,
  { signal = context.signal, onWaiting }: { signal?: AbortSignal; onWaiting?(waitingFor: string): void } = {},
): Promise<Answer> {
  const { session } = context.assignment;
  if (!session || lacksFor(session.authority, request).length === 0) return { status: 'allowed' };

  const callKey = randomUUID();
  const ask = (): Promise<Verdict> =>
    context.ask('requestPermission', { ...request, callKey, keepsProcess: true });
  const first = await ask();
  if (first.status !== 'waiting') return first;
  onWaiting?.(first.waitingFor);
  const givenUp = AbortSignal.any([signal, context.signal]);
  const answer = await context.waitFor(first.waitingFor, () => askUntilAnswered(context, ask, givenUp));
  if (answer) return answer;
  // The request of a run that is stopped stays open for its next lease, or ends with the run.
  if (!context.signal.aborted) await context.ask('stopAsking', { callKey });
  return WITHDRAWN;
}
