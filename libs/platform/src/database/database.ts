import { messageOf, MusterError } from '@muster/contracts';
import type { Client } from 'pg';
import type { DataSource, QueryRunner } from 'typeorm';
import { StallWatch } from './stall-watch';

const DEADLOCK_TRIES = 3;
const PRUNE_BATCH = 5000;

/** Where a statement runs: the pool, or a transaction. */
export interface Sql {
  /** Gives the rows, with their column names in camelCase. */
  query<Row = never>(statement: string, parameters?: unknown[]): Promise<Row[]>;
}

export interface Transaction extends Sql {
  /** Takes a lock that every replica shares, until the transaction ends. */
  lock(name: string): Promise<void>;
  /** For what may be lost in a crash, such as a push that a timer would repair. */
  afterCommit(action: () => void): void;
}

export function sqlStateOf(error: unknown): string | undefined {
  const { code, severity } = error as { code?: string; severity?: string };
  return severity ? code : undefined;
}

/** Connection, resource, shutdown and I/O errors, a server turned read-only, and a session ended as idle. */
const OUTAGE_STATES = /^(08|28|53|57|58|3D000|25006|25P03)/;

/** Whatever ends a connection, or refuses one, is an outage. A full disk does so under the state of an internal error. */
function isFatal(error: unknown): boolean {
  return /^(FATAL|PANIC)$/.test((error as { severity?: string }).severity ?? '');
}

function translate(error: unknown): unknown {
  const state = sqlStateOf(error);
  // Without a state the server never answered, which is an outage too.
  if (state && !OUTAGE_STATES.test(state) && !isFatal(error)) return error;
  return new MusterError(
    'unavailable',
    `PostgreSQL is not available (${messageOf(error)}). Try again shortly.`,
  );
}

const camelCaseNames = new Map<string, string>();

function withCamelCaseNames(row: Record<string, unknown>): Record<string, unknown> {
  const renamed: Record<string, unknown> = {};
  for (const column in row) {
    let name = camelCaseNames.get(column);
    if (!name) {
      name = column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
      camelCaseNames.set(column, name);
    }
    renamed[name] = row[column];
  }
  return renamed;
}

const statementNames = new Map<string, string>();

/** A named statement is parsed once for each connection. Statements are constants, so the names stay few. */
function nameOf(statement: string): string {
  const name = statementNames.get(statement) ?? `s${statementNames.size}`;
  statementNames.set(statement, name);
  return name;
}

/** A service's own database. An outage surfaces as the error `unavailable`. */
export class Database implements Sql {
  private readonly stalls: StallWatch;

  constructor(private readonly source: DataSource) {
    this.stalls = new StallWatch((source.options as { url: string }).url);
  }

  async query<Row = never>(statement: string, parameters?: unknown[]): Promise<Row[]> {
    const runner = this.source.createQueryRunner();
    try {
      return await this.execute<Row>(runner, statement, parameters);
    } finally {
      await runner.release();
    }
  }

  /** `work` is repeated after a deadlock, so it must change nothing outside the transaction. */
  async transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.transactOnce(work);
      } catch (error) {
        if (sqlStateOf(error) !== '40P01') throw error;
        if (tries === DEADLOCK_TRIES)
          throw new MusterError('unavailable', 'The database is busy. Try again shortly.');
      }
    }
  }

  /** Deletes old rows, a batch at a time. The arguments are SQL and must never come from a user. */
  async prune(table: string, condition: string): Promise<void> {
    let deleted: unknown[];
    do {
      deleted = await this.query(
        `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(SELECT ctid FROM ${table} WHERE ${condition} LIMIT $1)) RETURNING 1`,
        [PRUNE_BATCH],
      );
    } while (deleted.length === PRUNE_BATCH);
  }

  async close(): Promise<void> {
    await this.source.destroy();
    this.stalls.stop();
  }

  private async execute<Row>(runner: QueryRunner, text: string, values?: unknown[]): Promise<Row[]> {
    try {
      // TypeORM's own `query` cannot name a statement.
      const client = (await runner.connect()) as Client;
      if (runner.isReleased) throw new Error('the connection was lost');
      const { rows } = await this.stalls.over(
        client,
        client.query<Record<string, unknown>>(values ? { name: nameOf(text), text, values } : { text }),
      );
      return rows.map(withCamelCaseNames) as Row[];
    } catch (error) {
      throw translate(error);
    }
  }

  private async transactOnce<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const runner = this.source.createQueryRunner();
    const actions: (() => void)[] = [];
    const locks = new Set<string>();
    let result: T;
    try {
      await this.execute(runner, 'BEGIN');
      result = await work({
        query: (statement, parameters) => this.execute(runner, statement, parameters),
        afterCommit: (action) => actions.push(action),
        lock: async (name) => {
          if (locks.has(name)) return;
          await this.execute(runner, 'SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]);
          locks.add(name);
        },
      });
      await this.execute(runner, 'COMMIT');
    } catch (error) {
      // If this fails the connection is gone, and the server has rolled back by itself.
      await this.execute(runner, 'ROLLBACK').catch(() => undefined);
      throw error;
    } finally {
      await runner.release();
    }
    for (const action of actions) action();
    return result;
  }
}
