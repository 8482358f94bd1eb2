import { join } from 'node:path';
import { writePrivateFile } from '../files';
import { LOOPBACK } from '../ports';
import type { ProcessSpec } from '../processes/kept-process';
import type { Secrets } from '../secrets';
import type { ServerSettings } from './settings';

/** NATS reads JSON. The data goes in the working folder, whose path therefore needs no escaping. */
export function natsConfiguration(listen: string, secrets: Secrets): string {
  const users = [{ user: 'services', password: secrets.natsServices }];
  return JSON.stringify({ listen, jetstream: { store_dir: '.' }, authorization: { users } }, null, 2);
}

export function natsProcess({ home, programs, ports, secrets }: ServerSettings): ProcessSpec {
  const cwd = join(home, 'nats');
  return {
    name: 'nats',
    command: {
      program: programs.nats,
      args: ['--config', 'nats.conf'],
      cwd,
      env: {},
      stop: { signal: 'SIGINT', graceMs: 10_000 },
    },
    prepare: () =>
      writePrivateFile(join(cwd, 'nats.conf'), natsConfiguration(`${LOOPBACK}:${ports.nats}`, secrets)),
  };
}
