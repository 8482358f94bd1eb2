import {
  KeptProcess,
  newSecrets,
  pickServerPorts,
  PortPicker,
  requirePrograms,
  serverEnv,
  type ServerName,
  serverProcesses,
} from '@muster/local-stack';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ServerHost } from './server-host';

/** Runs the servers as child processes, as `muster up` does. */
export async function processHost(): Promise<ServerHost> {
  const home = await mkdtemp(join(tmpdir(), 'muster-servers-'));
  const secrets = newSecrets();
  const ports = await pickServerPorts(new PortPicker());
  const specs = serverProcesses({ home, secrets, ports, programs: await requirePrograms(home) });
  const running = new Map<ServerName, KeptProcess>();
  const failure = new AbortController();

  return {
    env: serverEnv(ports, secrets),
    failed: failure.signal,
    async start(name) {
      if (running.has(name)) return;
      running.set(name, new KeptProcess(specs[name], home, { onDeath: (error) => failure.abort(error) }));
    },
    async stop(name) {
      await running.get(name)?.stop();
      running.delete(name);
    },
    erase: (name) => rm(join(home, name), { recursive: true, force: true }),
    async remove() {
      await Promise.all([...running.values()].map((server) => server.stop()));
      await rm(home, { recursive: true, force: true });
    },
  };
}
