import { type Input, type Output, TASK_STATUSES, type TaskStatus } from '@muster/contracts';
import { conditions, type Sql } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { poolIdOf } from '../plans/plan-record';
import { IS_WORK } from './shown-tasks.repository';
import { type ShownTask, toTask } from './task-record';
import { SHOWN } from './tasks.repository';

type Board = Output<'getBoard'>;
type Row = ShownTask & { status: TaskStatus; total: number; place: number };

const ORDER = "progress->>'completedAt' DESC, (outline->'priority')::int DESC, seq DESC";
const MAX_ERROR_LENGTH = 300;

function toCard(row: Row): Board['columns'][number]['tasks'][number] {
  const { id, planId, key, title, status, priority, urgency, assignee, ...task } = toTask(row);
  const { isAvailable, claimedBy, attempts, stage, waitingFor, version } = task;
  const error = task.error?.slice(0, MAX_ERROR_LENGTH) ?? null;
  const state = { isAvailable, claimedBy, attempts, stage, waitingFor, error, version };
  return { id, planId, key, title, status, priority, urgency, assignee, ...state };
}

@Injectable()
export class BoardRepository {
  /** One statement, so a task that moves is in exactly one column. */
  async read(sql: Sql, filter: Input<'getBoard'>): Promise<Board> {
    const { projectId, q, status, assignee, unassigned, planId, pool, offset, limit } = filter;
    const { where, parameters } = conditions({
      'project_id =': projectId,
      'status =': status,
      'plan_id =': planId,
      'tasks.plan_id =': pool ? poolIdOf(projectId) : undefined,
      "progress->>'assignedTo' =": assignee,
      "(progress->>'assignedTo' IS NULL) =": unassigned || undefined,
    });
    const patterns = (q?.match(/\S+/g) ?? []).map((word) => `%${word.replace(/[\\%_]/g, '\\$&')}%`);
    const [atPatterns, atFirst, atLast] = [1, 2, 3].map((index) => `$${parameters.length + index}`);
    // The first of a status is always read, since it carries the count.
    const rows = await sql.query<Row>(
      `SELECT ${SHOWN}, status, total, place FROM (
         SELECT id, (count(*) OVER (PARTITION BY status))::int AS total,
                (row_number() OVER (PARTITION BY status ORDER BY ${ORDER}))::int AS place
         FROM tasks WHERE ${where} AND ${IS_WORK}
           AND concat(outline->>'title', ' ', key) ILIKE ALL (${atPatterns}::text[])
       ) AS ranked JOIN tasks USING (id)
       WHERE place = 1 OR place BETWEEN ${atFirst} AND ${atLast} ORDER BY place`,
      [...parameters, patterns, offset + 1, offset + limit],
    );
    const columns = (status ? [status] : TASK_STATUSES).map((each) => {
      const own = rows.filter((row) => row.status === each);
      const tasks = own.filter(({ place }) => place > offset).map(toCard);
      return { status: each, count: own[0]?.total ?? 0, tasks };
    });
    return { columns };
  }
}
