import type { Entity, Input, Page } from '@muster/contracts';
import { conditions, Database, type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { indexedWords, termRows, termsIn, vectorOf } from './terms';

const COLUMNS = "type || ':' || key AS id, type, key, name, properties, created_at";
const IS_THIS = 'project_id = $1 AND type = $2 AND key = $3';

type Address = Input<'getEntity'>;
type Content = Address & Pick<Entity, 'name' | 'properties'>;

function textsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [String(value ?? '')];
  return (Array.isArray(value) ? value : Object.entries(value)).flatMap(textsIn);
}

function parametersOf({ projectId, type, key, name, properties }: Content): unknown[] {
  const words = indexedWords(textsIn([type, key, name, properties]).join('\n'));
  return [projectId, type, key, name, JSON.stringify(properties), words];
}

@Injectable()
export class EntitiesRepository {
  constructor(private readonly database: Database) {}

  /** Undefined if the key is taken. */
  async insert(tx: Transaction, content: Content): Promise<Entity | undefined> {
    const [entity] = await tx.query<Entity>(
      `INSERT INTO entities (project_id, type, key, name, properties, words)
       VALUES ($1, $2, $3, $4, $5, ${vectorOf('$6')}) ON CONFLICT DO NOTHING RETURNING ${COLUMNS}`,
      parametersOf(content),
    );
    return entity;
  }

  async update(tx: Transaction, content: Content): Promise<Entity> {
    const [entity] = await tx.query<Entity>(
      `UPDATE entities SET name = $4, properties = $5, words = ${vectorOf('$6')} WHERE ${IS_THIS} RETURNING ${COLUMNS}`,
      parametersOf(content),
    );
    return entity as Entity;
  }

  async find(sql: Sql, { projectId, type, key }: Address): Promise<Entity | undefined> {
    const [entity] = await sql.query<Entity>(`SELECT ${COLUMNS} FROM entities WHERE ${IS_THIS}`, [
      projectId,
      type,
      key,
    ]);
    return entity;
  }

  async remove(tx: Transaction, { projectId, type, key }: Address): Promise<void> {
    await tx.query(`DELETE FROM entities WHERE ${IS_THIS}`, [projectId, type, key]);
  }

  async count(tx: Transaction, projectId: string): Promise<number> {
    const [row] = await tx.query<{ count: number }>('SELECT count(*) FROM entities WHERE project_id = $1', [
      projectId,
    ]);
    return row?.count ?? 0;
  }

  async list({ projectId, type, q, cursor, limit }: Input<'listEntities'>): Promise<Page<Entity>> {
    const { where, parameters } = conditions({ 'project_id =': projectId, 'type =': type, 'seq >': cursor });
    const last = `$${parameters.length + 1}`;
    const hasTerms = `words @@ (
      SELECT string_agg('(' || query::text || ')', ' & ')::tsquery FROM (${termRows(`$${parameters.length + 2}`)}) AS terms
    )`;
    const rows = await this.database.query<Entity & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM entities WHERE ${where} AND ${q ? hasTerms : 'true'} ORDER BY seq LIMIT ${last}`,
      [...parameters, limit + 1, ...(q ? [JSON.stringify(termsIn(q))] : [])],
    );
    return toPage(rows, limit, ({ seq, ...entity }) => entity);
  }
}
