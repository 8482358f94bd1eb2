import { messageOf } from '@muster/contracts';
import { type ServerEnv, type ServerName, SERVERS, tellsOfTakenPort } from '@muster/local-stack';
import { eventually } from '../eventually';
import { containerHost } from './container-host';
import { PROBES } from './probes';
import { processHost } from './process-host';

/** Real PostgreSQL, NATS and Redis. Whatever starts a server returns once that server answers. */
export interface TestServers {
  env: ServerEnv;
  halt(name: ServerName): Promise<void>;
  /** Starts a halted server again, on the same port and with its data. */
  resume(name: ServerName): Promise<void>;
  /** Restarts a server without its data. */
  wipe(name: 'nats' | 'redis'): Promise<void>;
  /** Stops all three and deletes their data. */
  stop(): Promise<void>;
}

/** Starts the servers in containers where a Docker engine answers, and as child processes where none does. */
export async function startServers(): Promise<TestServers> {
  const host = (await containerHost()) ?? (await processHost());

  async function resume(name: ServerName): Promise<void> {
    await host.start(name);
    await eventually(() => (host.failed?.aborted ? undefined : PROBES[name](host.env)));
    host.failed?.throwIfAborted();
  }

  const starts = await Promise.allSettled(SERVERS.map(resume));
  const failure = starts.find((start) => start.status === 'rejected');
  if (failure) {
    await host.remove();
    // Tests that start at the same moment can pick the same port.
    if (tellsOfTakenPort(messageOf(failure.reason))) return startServers();
    throw failure.reason;
  }

  return {
    env: host.env,
    halt: (name) => host.stop(name),
    resume,
    async wipe(name) {
      await host.stop(name);
      await host.erase(name);
      await resume(name);
    },
    stop: () => host.remove(),
  };
}
