import {
  type Input,
  type Page,
  type Task,
  TASK_LIMITS,
  type TaskDetail,
  urgencySchema,
} from '@muster/contracts';
import { conditions, type Sql, toPage, uuidRange } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Brief } from '../attempts/prompts';
import { type ShownTask, toTask } from './task-record';
import { SHOWN } from './tasks.repository';

type DetailRow = ShownTask &
  Pick<TaskDetail, 'command' | 'prompt' | 'verify' | 'branch'> & {
    seq: number;
    brief: Brief | null;
    acceptance: string[] | null;
  };

const DETAIL = `seq, ${SHOWN}, spec->'brief' AS brief, spec->'verify' AS verify, spec->'acceptance' AS acceptance,
  left(spec->>'command', ${TASK_LIMITS.workShown}) AS command, left(spec->>'prompt', ${TASK_LIMITS.workShown}) AS prompt,
  coalesce(spec->'home', (SELECT settings FROM plans WHERE plans.id = plan_id))->'repository'->>'branch' AS branch`;
const MAX_BLOCKERS = 50;
export const IS_WORK = "kind IN ('task', 'repair')";
const IS_AVAILABLE = "progress->>'isPooled' = 'true' AND progress->>'assignedTo' IS NULL";
const MOST_PRESSING_FIRST = `(outline->'priority')::int DESC,
  array_position('{${urgencySchema.options.join()}}'::text[], outline->>'urgency') DESC, seq`;

function toDetail(row: DetailRow): TaskDetail {
  const { projectId, command, prompt, verify, branch } = row;
  const { description = '', relevantFiles = [], additionalContext } = row.brief ?? {};
  const task = toTask(row);
  const result = task.result && { filesCreated: [], filesModified: [], ...task.result };
  const context = { projectId, projectKnowledge: '', relevantFiles, additionalContext };
  const judged = { acceptance: row.acceptance ?? [], agreed: row.progress.discussion?.agreed ?? null };
  return { ...task, result, description, command, prompt, verify, ...judged, branch, context };
}

/** Tasks as users see them. */
@Injectable()
export class ShownTasksRepository {
  async listOfPlan(sql: Sql, planId: string): Promise<Task[]> {
    const rows = await sql.query<ShownTask>(`SELECT ${SHOWN} FROM tasks WHERE plan_id = $1 ORDER BY seq`, [
      planId,
    ]);
    return rows.map(toTask);
  }

  async find(sql: Sql, projectId: string, taskIds: string[]): Promise<TaskDetail[]> {
    const rows = await sql.query<DetailRow>(
      `SELECT ${DETAIL} FROM tasks WHERE id = ANY ($1) AND project_id = $2 ORDER BY seq`,
      [taskIds, projectId],
    );
    return rows.map(toDetail);
  }

  async listBlockers(sql: Sql, taskId: string): Promise<Task[]> {
    const rows = await sql.query<ShownTask>(
      `SELECT ${SHOWN} FROM tasks
       WHERE id IN (SELECT dependency_id FROM task_links WHERE task_id = $1) AND status <> 'completed'
       ORDER BY status = 'blocked', seq LIMIT ${MAX_BLOCKERS}`,
      [taskId],
    );
    return rows.map(toTask);
  }

  /** From the first of these plans that has the key. */
  async findByKey(sql: Sql, projectId: string, planIds: string[], key: string): Promise<TaskDetail[]> {
    const rows = await sql.query<DetailRow>(
      `SELECT ${DETAIL} FROM tasks WHERE key = $1 AND plan_id = ANY ($2) AND project_id = $3
       ORDER BY array_position($2, plan_id) LIMIT 1`,
      [key, planIds, projectId],
    );
    return rows.map(toDetail);
  }

  async list(sql: Sql, filter: Input<'listTasks'>): Promise<Page<TaskDetail>> {
    const { projectId, planId, status, assignee, parentTaskId, key, available, cursor = 0, limit } = filter;
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'plan_id =': planId,
      'status =': status,
      'key =': key,
      "progress->>'assignedTo' =": assignee,
      "outline->>'parentTaskId' =": parentTaskId?.toLowerCase(),
    });
    const from = `SELECT ${DETAIL} FROM tasks WHERE ${where} AND ${IS_WORK}`;
    const [atCursor, atLimit] = [1, 2].map((offset) => `$${parameters.length + offset}`);
    const paged = [...parameters, cursor, limit + 1];
    if (!available) {
      const rest = available === false ? `AND NOT (${IS_AVAILABLE})` : '';
      const statement = `${from} ${rest} AND seq > ${atCursor} ORDER BY seq LIMIT ${atLimit}`;
      return toPage(await sql.query<DetailRow>(statement, paged), limit, toDetail);
    }
    const rows = await sql.query<DetailRow>(
      `${from} AND ${IS_AVAILABLE} ORDER BY ${MOST_PRESSING_FIRST} OFFSET ${atCursor} LIMIT ${atLimit}`,
      paged,
    );
    // In this order, the cursor counts the tasks before the next page.
    return toPage(
      rows.map((row, index) => ({ ...row, seq: Number(cursor) + index + 1 })),
      limit,
      toDetail,
    );
  }

  async search(sql: Sql, filter: Input<'searchTasks'>): Promise<Page<Task>> {
    const { projectId, planId, key, idPrefix, status, cursor, limit } = filter;
    const [lowestId, highestId] = uuidRange(idPrefix);
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'plan_id =': planId,
      'key =': key,
      'id >=': lowestId,
      'id <=': highestId,
      'seq <': cursor,
    });
    const rows = await sql.query<ShownTask & { seq: number }>(
      `SELECT seq, ${SHOWN} FROM tasks WHERE ${where} AND ${IS_WORK} ${status ? "AND status = 'failed'" : ''}
       ORDER BY seq DESC LIMIT $${parameters.length + 1}`,
      [...parameters, limit + 1],
    );
    return toPage(rows, limit, toTask);
  }
}
