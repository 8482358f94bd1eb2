import { MusterError } from '@muster/contracts';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { createHash } from 'node:crypto';
import { Database, type Transaction } from '../database/database';
import { Loops } from '../loops';
import type { RequestContext } from './handles';

const PRUNE_INTERVAL_MS = 3_600_000;

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Makes a create safe to repeat: a key gives its first result for 24 hours. */
@Injectable()
export class Idempotency implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.every(PRUNE_INTERVAL_MS, 'prune idempotency keys', () =>
      this.database.prune('idempotency_keys', "created_at < now() - interval '24 hours'"),
    );
  }

  /** Runs `create` in a transaction, unless the request's key has been used. */
  once<T>(request: RequestContext, input: unknown, create: (tx: Transaction) => Promise<T>): Promise<T> {
    const { operationName, idempotencyKey } = request;
    if (idempotencyKey === undefined) return this.database.transaction(create);
    const hash = createHash('sha256').update(JSON.stringify(input, withSortedKeys)).digest('hex');

    return this.database.transaction(async (tx) => {
      // Waits for a request with the same key that is still under way, and then sees its result.
      const [stored] = await tx.query<{ requestHash: string; result: { value: T } | null }>(
        `INSERT INTO idempotency_keys (scope, key, request_hash) VALUES ($1, $2, $3)
         ON CONFLICT (scope, key) DO UPDATE SET key = excluded.key
         RETURNING request_hash, result`,
        [operationName, idempotencyKey, hash],
      );
      if (stored?.requestHash !== hash) {
        throw new MusterError(
          'idempotency_key_reused',
          'This Idempotency-Key was used for a different request. Use a new key.',
        );
      }
      if (stored.result) return stored.result.value;

      const value = await create(tx);
      await tx.query('UPDATE idempotency_keys SET result = $3 WHERE scope = $1 AND key = $2', [
        operationName,
        idempotencyKey,
        JSON.stringify({ value }),
      ]);
      return value;
    });
  }
}
