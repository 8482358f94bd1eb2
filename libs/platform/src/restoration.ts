import type { Sql } from './database/database';

/** A commit of a plan's branch that holds a task's work. */
export interface FoundMerge {
  taskId: string;
  commit: string;
  onto: string;
}

/** What a service is told when its database has been filled from a backup, before anything has started on it. */
export interface Restoration {
  backedUpAt: string;
  restoredAt: Date;
  /** Merges that git has and the backup lacks. */
  merges: FoundMerge[];
}

const EPOCH = Date.UTC(2026, 11, 1);

/**
 * Where a counter goes on after a restore. Nobody knows how far it had come, and the same backup may be restored
 * twice, so it jumps to a reading of the clock that ticks faster than the counter does.
 */
export function counterAfter({ restoredAt }: Restoration, tickMs: number): number {
  return Math.max(1000, Math.ceil((restoredAt.getTime() - EPOCH) / tickMs));
}

export const firstFenceAfter = (restoration: Restoration): number => counterAfter(restoration, 1000);

/** Raises the fences of the runs that a service has asked for, and that the coordinator may not have heard of. */
export async function fenceWantedRuns(sql: Sql, restoration: Restoration): Promise<void> {
  await sql.query(
    `UPDATE outbox SET event = jsonb_set(event::jsonb, '{data,fenceFloor}', to_jsonb($1::integer))::json
     WHERE type = 'run.wanted'`,
    [firstFenceAfter(restoration)],
  );
}
