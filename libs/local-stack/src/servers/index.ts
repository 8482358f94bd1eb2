import { LOOPBACK, type PortPicker } from '../ports';
import type { ProcessSpec } from '../processes/kept-process';
import type { Secrets } from '../secrets';
import { natsProcess } from './nats';
import { POSTGRES_USER, postgresProcess } from './postgres';
import type { ServerName } from './programs';
import { redisProcess } from './redis';
import type { ServerPorts, ServerSettings } from './settings';

export type ServerEnv = Record<`MUSTER_${'POSTGRES' | 'NATS' | 'REDIS'}_URL`, string>;

export function serverProcesses(settings: ServerSettings): Record<ServerName, ProcessSpec> {
  return { postgres: postgresProcess(settings), nats: natsProcess(settings), redis: redisProcess(settings) };
}

export async function pickServerPorts(picker: PortPicker, preferred?: ServerPorts): Promise<ServerPorts> {
  return {
    postgres: await picker.pick(preferred?.postgres),
    nats: await picker.pick(preferred?.nats),
    redis: await picker.pick(preferred?.redis),
  };
}

/** The variables through which the services find their servers. */
export function serverEnv(ports: ServerPorts, secrets: Secrets, host = LOOPBACK): ServerEnv {
  return {
    MUSTER_POSTGRES_URL: `postgres://${POSTGRES_USER}:${secrets.postgres}@${host}:${ports.postgres}/postgres`,
    MUSTER_NATS_URL: `nats://services:${secrets.natsServices}@${host}:${ports.nats}`,
    MUSTER_REDIS_URL: `redis://:${secrets.redis}@${host}:${ports.redis}`,
  };
}
