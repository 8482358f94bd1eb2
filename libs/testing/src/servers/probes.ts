import type { ServerEnv, ServerName } from '@muster/local-stack';
import { Redis } from 'ioredis';
import { connect } from 'nats';
import { Client } from 'pg';

const TIMEOUT_MS = 5000;

/** Each logs in to its server and asks it something, and throws if it cannot. */
export const PROBES: Record<ServerName, (env: ServerEnv) => Promise<void>> = {
  async postgres(env) {
    const client = new Client({
      connectionString: env.MUSTER_POSTGRES_URL,
      connectionTimeoutMillis: TIMEOUT_MS,
    });
    client.on('error', () => undefined);
    await client.connect();
    await client.end();
  },

  async nats(env) {
    const { host, username, password } = new URL(env.MUSTER_NATS_URL);
    const nats = await connect({ servers: host, user: username, pass: password, timeout: TIMEOUT_MS });
    await nats.jetstreamManager().finally(() => nats.close());
  },

  async redis(env) {
    const redis = new Redis(env.MUSTER_REDIS_URL, { lazyConnect: true, retryStrategy: () => null });
    redis.on('error', () => undefined);
    await redis.connect();
    await redis.quit();
  },
};
