import { uuidSchema } from '@muster/contracts';
import { Database, Loops, type Sql } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';

const PRUNE_INTERVAL_MS = 600_000;

/** Which worktrees no stage will come for. A runner that missed the order to remove one learns of it from here. */
@Injectable()
export class ReleasedWorkspaces implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    // By then each runner has removed them by itself.
    this.loops.every(PRUNE_INTERVAL_MS, 'prune released workspaces', () =>
      this.database.prune('released_workspaces', "released_at < now() - interval '2 hours'"),
    );
  }

  async add(sql: Sql, keys: string[]): Promise<void> {
    await sql.query(
      'INSERT INTO released_workspaces (key) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING',
      [keys],
    );
  }

  /** A workspace outside any task has its run's id as its key, and ends with that run. */
  async among(sql: Sql, keys: string[]): Promise<string[]> {
    const rows = await sql.query<{ key: string }>(
      `SELECT key FROM released_workspaces WHERE key = ANY ($1)
       UNION SELECT id::text FROM runs WHERE id = ANY ($2) AND finished_at IS NOT NULL`,
      [keys, keys.filter((key) => uuidSchema.safeParse(key).success)],
    );
    return rows.map(({ key }) => key);
  }
}
