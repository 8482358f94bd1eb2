import type { Input, Page, Relationship } from '@muster/contracts';
import { conditions, Database, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

const COLUMNS = 'from_id AS "from", type, to_id AS "to", properties';

@Injectable()
export class RelationshipsRepository {
  constructor(private readonly database: Database) {}

  async save(
    tx: Transaction,
    { projectId, from, type, to, properties }: Input<'createRelationship'>,
  ): Promise<Relationship> {
    const [relationship] = await tx.query<Relationship>(
      `INSERT INTO relationships (project_id, from_id, type, to_id, properties) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (project_id, from_id, type, to_id) DO UPDATE SET properties = $5 RETURNING ${COLUMNS}`,
      [projectId, from, type, to, JSON.stringify(properties)],
    );
    return relationship as Relationship;
  }

  /** Whether it was there. */
  async remove(
    tx: Transaction,
    { projectId, from, type, to }: Input<'removeRelationship'>,
  ): Promise<boolean> {
    const removed = await tx.query(
      'DELETE FROM relationships WHERE project_id = $1 AND from_id = $2 AND type = $3 AND to_id = $4 RETURNING 1',
      [projectId, from, type, to],
    );
    return removed.length > 0;
  }

  async removeAllOf(tx: Transaction, projectId: string, entityId: string): Promise<void> {
    await tx.query('DELETE FROM relationships WHERE project_id = $1 AND (from_id = $2 OR to_id = $2)', [
      projectId,
      entityId,
    ]);
  }

  async count(tx: Transaction, projectId: string): Promise<number> {
    const [row] = await tx.query<{ count: number }>(
      'SELECT count(*) FROM relationships WHERE project_id = $1',
      [projectId],
    );
    return row?.count ?? 0;
  }

  async list(query: Input<'listRelationships'>): Promise<Page<Relationship>> {
    const { projectId, entity, type, direction, cursor, limit } = query;
    const { where, parameters } = conditions({ 'project_id =': projectId, 'type =': type, 'seq >': cursor });
    const end = `$${parameters.length + 2}`;
    const touches = {
      out: `from_id = ${end}`,
      in: `to_id = ${end}`,
      both: `(from_id = ${end} OR to_id = ${end})`,
    };
    const rows = await this.database.query<Relationship & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM relationships WHERE ${where} AND ${entity ? touches[direction] : 'true'}
       ORDER BY seq LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1, ...(entity ? [entity] : [])],
    );
    return toPage(rows, limit, ({ seq, ...relationship }) => relationship);
  }
}
