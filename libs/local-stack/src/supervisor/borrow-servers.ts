import { PortPicker } from '../ports';
import { ownIdentity } from '../processes/identity';
import { KeptProcess } from '../processes/kept-process';
import { loadSecrets } from '../secrets';
import { pickServerPorts, serverEnv, type ServerEnv, serverProcesses } from '../servers';
import { requirePrograms, type ServerName } from '../servers/programs';
import { StackError } from '../stack-error';
import { lockHolder, tryLock } from './lock';
import { removeRecord, writeRecord } from './record';
import { lastPorts } from './stack-ports';
import { stackStatus } from './status';
import { endOrphans } from './stop';

/** The servers of the home's stack, if that is running. */
export function runningServers(home: string): ServerEnv | undefined {
  const ports = lastPorts(home);
  return ports && stackStatus(home).state === 'running' ? serverEnv(ports, loadSecrets(home)) : undefined;
}

/**
 * Runs servers of a stopped stack, with no service, while `work` lasts. They may not answer yet when it begins, and
 * its signal tells of one that has died. They are on record, so `up` and `down` end them if this process is killed.
 */
export async function withServersAlone<T>(
  home: string,
  names: readonly ServerName[],
  work: (servers: ServerEnv, died: AbortSignal) => Promise<T>,
): Promise<T> {
  const lock = tryLock(home, 'cleaner');
  if (!lock) {
    const holder = `Process ${lockHolder(home)?.pid ?? 'of another command'}`;
    throw new StackError(`${holder} is busy with the stack in ${home}. Try again when it is done.`);
  }
  const kept: KeptProcess[] = [];
  try {
    await endOrphans(home);
    const programs = await requirePrograms(home);
    const secrets = loadSecrets(home);
    const ports = await pickServerPorts(new PortPicker());
    const specs = serverProcesses({ home, programs, ports, secrets });
    const died = new AbortController();
    const onStart = (): void =>
      writeRecord(home, {
        supervisor: ownIdentity(),
        phase: 'starting',
        url: '',
        options: { split: false },
        processes: kept.flatMap(({ record }) => record ?? []),
      });
    for (const name of names)
      kept.push(new KeptProcess(specs[name], home, { onStart, onDeath: (error) => died.abort(error) }));
    return await work(serverEnv(ports, secrets), died.signal);
  } finally {
    await Promise.all(kept.map((server) => server.stop()));
    removeRecord(home);
    lock.release();
  }
}
