import { join } from 'node:path';
import { writePrivateFile } from '../files';
import { LOOPBACK } from '../ports';
import type { ProcessSpec } from '../processes/kept-process';
import type { Secrets } from '../secrets';
import type { ServerSettings } from './settings';

export function redisConfiguration(host: string, port: number, secrets: Secrets): string {
  return [
    `bind ${host}`,
    `port ${port}`,
    `requirepass ${secrets.redis}`,
    'appendonly yes',
    'save ""',
    // BullMQ breaks if a key is evicted.
    'maxmemory-policy noeviction',
    '',
  ].join('\n');
}

export function redisProcess({ home, programs, ports, secrets }: ServerSettings): ProcessSpec {
  const cwd = join(home, 'redis');
  return {
    name: 'redis',
    command: {
      program: programs.redis,
      args: ['./redis.conf'],
      cwd,
      env: { LC_ALL: 'C' },
      stop: { signal: 'SIGTERM', graceMs: 10_000 },
    },
    prepare: () =>
      writePrivateFile(join(cwd, 'redis.conf'), redisConfiguration(LOOPBACK, ports.redis, secrets)),
  };
}
