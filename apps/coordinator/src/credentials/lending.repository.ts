import type { Lease } from '@muster/contracts';
import type { Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { IS_CURRENT } from '../leases/leases.repository';

/** The repositories that a run names, and its project's. */
export interface Borrower {
  workspaceUrl: string | null;
  targetUrl: string | null;
  targetCredentialId: string | null;
  gitConfig: { url: string; credentialId?: string } | null;
}

@Injectable()
export class LendingRepository {
  /** Undefined unless the lease is current. */
  async findBorrower(sql: Sql, { runId, fence }: Lease): Promise<Borrower | undefined> {
    const [row] = await sql.query<Borrower>(
      `SELECT request->'workspace'->>'url' AS workspace_url, request->'work'->>'url' AS target_url,
              request->'work'->>'credentialId' AS target_credential_id,
              (SELECT git_config FROM projects WHERE projects.id = runs.project_id) AS git_config
       FROM runs WHERE ${IS_CURRENT}`,
      [runId, fence],
    );
    return row;
  }
}
