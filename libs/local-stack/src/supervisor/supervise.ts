import { messageOf } from '@muster/contracts';
import { once } from 'node:events';
import { logsFolder, musterHome } from '../home';
import { rotateLogs } from '../logs';
import { tellsOfTakenPort } from '../ports';
import { identify } from '../processes/identity';
import { type Lock, tryLock } from './lock';
import { KEEP_UP, type StartReport } from './messages';
import { stackOptionsSchema } from './options';
import { endOrphans } from './stop';
import { SupervisedStack } from './supervised-stack';

const HOUSEKEEPING_MS = 2000;
const START_ATTEMPTS = 3;

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${line}`);
}

function report(message: StartReport): Promise<void> {
  return new Promise((resolve) => (process.send ? process.send(message, () => resolve()) : resolve()));
}

/** Aborts when the stack should stop: on a signal, when the caller ends, or when the home is deleted. */
function watchForStop(home: string, lock: Lock, stack: SupervisedStack): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stopping.abort(signal));

  const onCallerGone = (): void => stopping.abort('the end of the command that started it');
  if (process.send && !process.connected) onCallerGone();
  process.on('disconnect', onCallerGone);
  process.on('message', (message) => {
    if (message !== KEEP_UP) return;
    stack.outliveCaller();
    process.off('disconnect', onCallerGone);
    if (process.connected) process.disconnect();
  });

  setInterval(() => {
    try {
      if (lock.isHeld()) rotateLogs(logsFolder(home));
      else stopping.abort('the loss of its home');
    } catch (error) {
      log(`The logs could not be rotated: ${messageOf(error)}`);
    }
  }, HOUSEKEEPING_MS);
  return stopping.signal;
}

/** Another program can take a port between its choice and its use; the next attempt chooses again. */
async function start(stack: SupervisedStack, signal: AbortSignal): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await stack.start(signal);
    } catch (error) {
      await stack.stop();
      if (attempt === START_ATTEMPTS || !tellsOfTakenPort(messageOf(error))) throw error;
    }
  }
}

/** The life of a supervisor process: starts the stack, keeps it running, and stops it. Gives the exit code. */
export async function supervise(optionsJson: string): Promise<number> {
  const home = musterHome();
  const options = stackOptionsSchema.parse(JSON.parse(optionsJson));
  const lock = tryLock(home, 'supervisor');
  if (!lock) {
    await report({ outcome: 'busy' });
    return 0;
  }

  const caller = process.send && identify(process.ppid);
  const stack = new SupervisedStack({ home, lock, options, caller, log });
  const stopping = watchForStop(home, lock, stack);
  try {
    await endOrphans(home);
    await start(stack, stopping);
  } catch (error) {
    await report(stopping.aborted ? { outcome: 'stopped' } : { outcome: 'failed', reason: messageOf(error) });
    return 1;
  }

  log('The stack is ready.');
  await report({ outcome: 'ready' });
  if (!stopping.aborted) await once(stopping, 'abort');
  log(`The stack stops, on ${String(stopping.reason)}.`);
  await stack.stop();
  return 0;
}
