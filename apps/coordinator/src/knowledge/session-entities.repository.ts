import {
  type Entity,
  entityId,
  type internalOperations,
  type Page,
  type ParsedInputOf,
} from '@muster/contracts';
import { conditions, Database, toPage } from '@muster/platform';
import { Injectable } from '@nestjs/common';

export type SessionQuery = ParsedInputOf<typeof internalOperations.listSessionEntities>;
type Row = Pick<Entity, 'key' | 'name' | 'createdAt'> & { seq: number };

/** A session has no row of its own: its first run says what it is, and its latest how it stands. */
@Injectable()
export class SessionEntitiesRepository {
  constructor(private readonly database: Database) {}

  async list({
    projectId,
    sessionId,
    taskId,
    parentSessionId,
    cursor,
    limit,
  }: SessionQuery): Promise<Page<Entity>> {
    const { where, parameters } = conditions({
      'first.project_id =': projectId,
      'first.id =': sessionId,
      'first.task_id =': taskId,
      'parent.session_id =': parentSessionId,
      'first.seq <': cursor,
    });
    const rows = await this.database.query<Row>(
      `SELECT first.seq, first.id AS key, first.title AS name, first.created_at, first.agent_id, first.plan_id,
              first.task_id, parent.session_id AS parent_session_id, latest.*
       FROM runs AS first LEFT JOIN runs AS parent ON parent.id = first.parent_run_id, LATERAL (
         SELECT status, id AS latest_run_id, run_number AS runs, step_count AS steps, result->>'summary' AS summary
         FROM runs WHERE session_id = first.id ORDER BY run_number DESC LIMIT 1
       ) AS latest
       WHERE first.kind = 'prompt' AND first.run_number = 1 AND ${where}
       ORDER BY first.seq DESC LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
    return toPage(rows, limit, ({ seq, key, name, createdAt, ...properties }) => {
      const address = { type: 'Session', key };
      return { id: entityId(address), ...address, name, properties, createdAt };
    });
  }
}
