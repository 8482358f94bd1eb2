import {
  natsConfiguration,
  newSecrets,
  pickServerPorts,
  PortPicker,
  POSTGRES_USER,
  redisConfiguration,
  serverEnv,
  type ServerName,
} from '@muster/local-stack';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { StartedTestContainer } from 'testcontainers';
import type { ServerHost } from './server-host';

/** Whether any of the places where testcontainers looks for an engine exists. Loading it takes seconds. */
function engineIsLikely(): boolean {
  const inHome = ['.testcontainers.properties', '.docker/run/docker.sock', '.docker/desktop/docker.sock'];
  const paths = [
    '/var/run/docker.sock',
    join(process.env.XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}`, 'docker.sock'),
    ...inHome.map((path) => join(homedir(), path)),
  ];
  return Boolean(process.env.DOCKER_HOST) || paths.some((path) => existsSync(path));
}

/** Runs the servers from their official images. Undefined if no Docker engine answers. */
export async function containerHost(): Promise<ServerHost | undefined> {
  if (!engineIsLikely()) return undefined;
  const { GenericContainer, getContainerRuntimeClient } = await import('testcontainers');
  const engine = await getContainerRuntimeClient().catch(() => undefined);
  if (!engine) return undefined;

  const secrets = newSecrets();
  // Docker would pick another port at each restart.
  const ports = await pickServerPorts(new PortPicker());
  const definitions = {
    postgres: () =>
      new GenericContainer('postgres:17-alpine')
        .withEnvironment({ POSTGRES_USER, POSTGRES_PASSWORD: secrets.postgres })
        .withCommand(['postgres', '-c', 'max_connections=200'])
        .withExposedPorts({ container: 5432, host: ports.postgres }),
    nats: () =>
      new GenericContainer('nats:2.11-alpine')
        .withCopyContentToContainer([
          { content: natsConfiguration('0.0.0.0:4222', secrets), target: '/nats.conf' },
        ])
        .withCommand(['nats-server', '--config', '/nats.conf'])
        .withExposedPorts({ container: 4222, host: ports.nats }),
    redis: () =>
      new GenericContainer('redis:7.2-alpine')
        .withCopyContentToContainer([
          { content: redisConfiguration('0.0.0.0', 6379, secrets), target: '/redis.conf' },
        ])
        .withCommand(['redis-server', '/redis.conf'])
        .withExposedPorts({ container: 6379, host: ports.redis }),
  };
  const containers = new Map<ServerName, StartedTestContainer>();
  const halted = new Set<ServerName>();

  async function erase(name: ServerName): Promise<void> {
    const id = containers.get(name)?.getId();
    containers.delete(name);
    if (id) await engine?.container.getById(id).remove({ force: true, v: true });
  }

  return {
    env: serverEnv(ports, secrets, engine.info.containerRuntime.host),
    async start(name) {
      const container = containers.get(name);
      if (!container) containers.set(name, await definitions[name]().start());
      else if (halted.has(name)) await container.restart();
      halted.delete(name);
    },
    async stop(name) {
      if (halted.has(name)) return;
      halted.add(name);
      await containers.get(name)?.stop({ remove: false, timeout: 10_000 });
    },
    erase,
    async remove() {
      await Promise.all([...containers.keys()].map(erase));
    },
  };
}
