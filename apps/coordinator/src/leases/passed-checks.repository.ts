import { Database } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export interface CheckOnTree {
  planId: string;
  tree: string;
  checkId: string;
}

/** Kept for each plan, because a check can also depend on things outside the tree, which change over time. */
@Injectable()
export class PassedChecksRepository {
  constructor(private readonly database: Database) {}

  async has({ planId, tree, checkId }: CheckOnTree): Promise<boolean> {
    const rows = await this.database.query(
      'SELECT 1 FROM passed_checks WHERE plan_id = $1 AND tree = $2 AND check_id = $3',
      [planId, tree, checkId],
    );
    return rows.length > 0;
  }

  async add({ planId, tree, checkId }: CheckOnTree): Promise<void> {
    await this.database.query('INSERT INTO passed_checks VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
      planId,
      tree,
      checkId,
    ]);
  }
}
