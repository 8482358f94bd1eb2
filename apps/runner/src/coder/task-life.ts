import type { RunContext } from '@muster/client/runner';
import { type Coder, type CoderTask, nameForSession } from '@muster/coder';
import { lineOf, messageOf } from '@muster/contracts';
import { type Pace, patiently, retryConflict } from './patiently';

const CLEAN_UP_MS = 20_000;

function nameOf({ assignment: { session, runId } }: RunContext): string {
  return nameForSession(session?.id ?? runId);
}

/** The task is named after the session, so a later lease, or a creation whose answer was lost, finds the same one. */
export async function findOrCreate(
  context: RunContext,
  coder: Coder,
  pace: Pace,
  { prompt, title }: { prompt: string; title: string },
): Promise<{ task: CoderTask; isNew: boolean }> {
  const { template, preset } = context.assignment.agent?.coder ?? {};
  const name = nameOf(context);
  let isNew = false;
  const task = await patiently(context, pace, async () => {
    const found = await coder.find(name);
    if (found) return found;
    isNew = true;
    return coder.create({ prompt, name, title: lineOf(title, 60), template, preset }).catch(retryConflict);
  });
  return { task, isNew };
}

/** Deletes or stops the task, unless the run goes on under another lease. Never throws. */
export async function cleanUp(context: RunContext, coder: Coder, pace: Pace): Promise<void> {
  const { signal, assignment } = context;
  if (signal.reason === 'lease_lost' || signal.reason === 'shutdown') return;
  const briefly = {
    signal: AbortSignal.timeout(CLEAN_UP_MS),
    waitFor: <T>(_: string, wait: () => Promise<T>) => wait(),
  };
  const isKept = assignment.agent?.coder?.keep;
  try {
    // This throws if the lease has ended unnoticed, and the task is then its successor's.
    await context.ask('reportWaiting', { waitingFor: null });
    await patiently(briefly, pace, async () => {
      const task = await coder.find(nameOf(context));
      if (!task) return;
      if (!isKept) await coder.delete(task).catch(retryConflict);
      else if (task.status !== 'stopped') await coder.pause(task).catch(retryConflict);
      await context.write({
        type: 'note',
        text: isKept ? `Kept: ${task.url}` : 'The Coder task is removed.',
      });
    });
  } catch (error) {
    const why = briefly.signal.aborted ? 'Coder is down, or still building its workspace.' : messageOf(error);
    await context.write({
      type: 'note',
      text: `The Coder task ${nameOf(context)} may still be there. ${why}`,
    });
  }
}
