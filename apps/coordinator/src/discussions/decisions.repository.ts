import type { KnowledgeDocument } from '@muster/contracts';
import type { Sql, Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

const DECISIONS_TOLD = 10;

@Injectable()
export class DecisionsRepository {
  async add(tx: Transaction, document: KnowledgeDocument, decidedAt: string, line: string): Promise<void> {
    const { id, version, projectId } = document;
    await tx.query('INSERT INTO decisions VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING', [
      id,
      version,
      projectId,
      decidedAt,
      line,
    ]);
  }

  /** Oldest first. One whose document has been rewritten is left out, since its line may no longer be true. */
  async listLatest(sql: Sql, projectId: string): Promise<string[]> {
    const rows = await sql.query<{ line: string }>(
      `SELECT line FROM decisions
       WHERE project_id = $1 AND document_version = (SELECT version FROM documents WHERE id = document_id)
       ORDER BY decided_at DESC LIMIT ${DECISIONS_TOLD}`,
      [projectId],
    );
    return rows.map(({ line }) => line).reverse();
  }
}
