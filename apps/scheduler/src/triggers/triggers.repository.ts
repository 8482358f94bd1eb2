import {
  actionOf,
  HOOKS_PATH,
  ON_DOCUMENT_INGESTED,
  type Page,
  summaryOfAction,
  type Trigger,
  type TriggerDefinition,
  type TriggerFilter,
} from '@muster/contracts';
import { type Sql, toPage, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { mentionsOf } from '../launches/hand-over';

/** The condition of the index `triggers_listening`. */
export const IS_LISTENING = "enabled AND event_types <> '{}'";

const THIS_HOUR = "CASE WHEN last_fired_at >= date_trunc('hour', now()) THEN fired_that_hour ELSE 0 END";
const COLUMNS = `id, seq, project_id, name, definition, enabled, firing_count, last_fired_at, created_at,
  ${THIS_HOUR} AS fired_this_hour, EXISTS (SELECT FROM secrets WHERE secrets.id = triggers.id) AS has_secret`;

export type StoredDefinition = Omit<TriggerDefinition, 'enabled'>;

export interface TriggerRow extends Omit<Trigger, keyof StoredDefinition | 'envNames' | 'path'> {
  seq: number;
  definition: StoredDefinition;
  firedThisHour: number;
}

export interface Listening {
  id: string;
  projectId: string;
  eventTypes: string[];
  filter: TriggerFilter | null;
  afterSeq: number;
}

export interface TriggerAddress {
  projectId: string;
  name: string;
}

export function toTrigger({ seq, definition, firedThisHour, ...row }: TriggerRow): Trigger {
  const { on, webhook, filter, maxRounds, maxPerHour } = definition;
  return {
    ...row,
    ...{ on, webhook, filter, maxRounds, maxPerHour },
    ...summaryOfAction(actionOf(definition)),
    path: webhook ? `${HOOKS_PATH}/${row.id}` : null,
  };
}

function eventTypesOf({ webhook, on = [] }: StoredDefinition): string[] {
  return webhook ? [] : on.map((name) => (name === ON_DOCUMENT_INGESTED ? 'document.ingested' : name));
}

@Injectable()
export class TriggersRepository {
  /** One that was listening already keeps its place in the feed, so that a change loses no event. */
  async save(
    tx: Transaction,
    { projectId, name }: TriggerAddress,
    definition: StoredDefinition,
    enabled: boolean,
    afterSeq: number,
  ): Promise<TriggerRow> {
    const [row] = await tx.query<TriggerRow>(
      `INSERT INTO triggers (project_id, name, definition, event_types, filter, enabled, after_seq)
       VALUES ($1, $2, $3, $4, $5, $6, $7)
       ON CONFLICT (project_id, name) DO UPDATE SET definition = $3, event_types = $4, filter = $5, enabled = $6,
         after_seq = CASE WHEN triggers.enabled AND triggers.event_types <> '{}' THEN triggers.after_seq ELSE $7 END
       RETURNING ${COLUMNS}`,
      [projectId, name, definition, eventTypesOf(definition), definition.filter, enabled, afterSeq],
    );
    return row as TriggerRow;
  }

  async count(sql: Sql, projectId: string): Promise<number> {
    const [row] = await sql.query<{ count: number }>('SELECT count(*) FROM triggers WHERE project_id = $1', [
      projectId,
    ]);
    return row?.count ?? 0;
  }

  async list(sql: Sql, projectId: string, cursor: string | undefined, limit: number): Promise<Page<Trigger>> {
    const rows = await sql.query<TriggerRow>(
      `SELECT ${COLUMNS} FROM triggers WHERE project_id = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
      [projectId, cursor ?? 0, limit + 1],
    );
    return toPage(rows, limit, toTrigger);
  }

  /** Without their actions, which can be large. */
  listListening(sql: Sql): Promise<Listening[]> {
    return sql.query(
      `SELECT id, project_id, event_types, filter, after_seq FROM triggers WHERE ${IS_LISTENING}`,
      [],
    );
  }

  async find(sql: Sql, { projectId, name }: TriggerAddress): Promise<TriggerRow | undefined> {
    const statement = `SELECT ${COLUMNS} FROM triggers WHERE project_id = $1 AND name = $2`;
    return (await sql.query<TriggerRow>(statement, [projectId, name]))[0];
  }

  async findById(sql: Sql, id: string): Promise<TriggerRow | undefined> {
    return (await sql.query<TriggerRow>(`SELECT ${COLUMNS} FROM triggers WHERE id = $1`, [id]))[0];
  }

  async lock(tx: Transaction, id: string): Promise<TriggerRow | undefined> {
    return (await tx.query<TriggerRow>(`SELECT ${COLUMNS} FROM triggers WHERE id = $1 FOR UPDATE`, [id]))[0];
  }

  lockOfAgent(tx: Transaction, projectId: string, agentId: string): Promise<TriggerRow[]> {
    return tx.query(
      `SELECT ${COLUMNS} FROM triggers WHERE project_id = $1 AND definition @> ANY ($2::jsonb[]) FOR UPDATE`,
      [projectId, mentionsOf(agentId)],
    );
  }

  async countFiring(tx: Transaction, id: string): Promise<void> {
    await tx.query(
      `UPDATE triggers SET firing_count = firing_count + 1, fired_that_hour = ${THIS_HOUR} + 1, last_fired_at = now()
       WHERE id = $1`,
      [id],
    );
  }

  /** By the clock that counts the firings. */
  async secondsToNextHour(sql: Sql): Promise<number> {
    const [row] = await sql.query<{ seconds: number }>(
      "SELECT ceil(extract(epoch FROM date_trunc('hour', now()) + interval '1 hour' - now()))::integer AS seconds",
      [],
    );
    return row?.seconds ?? 1;
  }

  /** True once an hour at most. */
  async claimCutOffReport(tx: Transaction, id: string): Promise<boolean> {
    const rows = await tx.query(
      `UPDATE triggers SET last_cut_off_at = now()
       WHERE id = $1 AND (last_cut_off_at IS NULL OR last_cut_off_at < now() - interval '1 hour') RETURNING 1`,
      [id],
    );
    return rows.length > 0;
  }

  async remove(tx: Transaction, id: string): Promise<void> {
    await tx.query('DELETE FROM triggers WHERE id = $1', [id]);
  }
}
