import {
  natsConfiguration,
  type newSecrets,
  pickServerPorts,
  type PortPicker,
  requirePrograms,
  serverEnv,
  type ServerEnv,
  serverProcesses,
  writePrivateFile,
} from '@muster/local-stack';
import { join } from 'node:path';
import { type Layout, natsNodesOf } from './layout';
import type { ProcessSpec } from './member';

/** The servers as `muster up` runs them, or with a cluster in the place of its one NATS. */
export async function planServers(
  layout: Layout,
  home: string,
  secrets: ReturnType<typeof newSecrets>,
  picker: PortPicker,
): Promise<{ specs: ProcessSpec[]; env: ServerEnv }> {
  const ports = await pickServerPorts(picker);
  const programs = await requirePrograms(home);
  const { postgres, nats, redis } = serverProcesses({ home, secrets, ports, programs });
  const env = serverEnv(ports, secrets);
  if (!layout.hasNatsCluster) return { specs: [postgres, nats, redis], env };

  const nodes = await Promise.all(
    natsNodesOf(layout).map(async (name) => ({
      name,
      port: await picker.pick(),
      route: `127.0.0.1:${await picker.pick()}`,
    })),
  );
  const routes = nodes.map(({ route }) => `nats://${route}`);
  const specs = nodes.map(({ name, port, route }): ProcessSpec => {
    const cwd = join(home, name);
    const configuration = {
      ...(JSON.parse(natsConfiguration(`127.0.0.1:${port}`, secrets)) as object),
      server_name: name,
      cluster: { name: 'chaos', listen: route, routes },
    };
    return {
      name,
      command: { ...nats.command, cwd },
      prepare: () => writePrivateFile(join(cwd, 'nats.conf'), JSON.stringify(configuration, null, 2)),
    };
  });
  const urls = nodes.map(({ port }) => serverEnv({ ...ports, nats: port }, secrets).MUSTER_NATS_URL);
  return { specs: [postgres, redis, ...specs], env: { ...env, MUSTER_NATS_URL: urls.join(',') } };
}
