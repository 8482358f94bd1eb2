import type { EventData } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

const FIRED = 'id AS timer_id, plan_id, task_id';

/** A timer fires by being deleted, so it fires once however many try. */
@Injectable()
export class TimersRepository {
  async insert(tx: Transaction, timers: EventData<'timer.wanted'>[]): Promise<void> {
    await tx.query(
      `INSERT INTO timers (id, plan_id, task_id, due_at)
       SELECT * FROM json_to_recordset($1) AS timer ("timerId" uuid, "planId" uuid, "taskId" uuid, "dueAt" timestamptz)
       ON CONFLICT DO NOTHING`,
      [JSON.stringify(timers)],
    );
  }

  take(tx: Transaction, timerId: string): Promise<EventData<'timer.fired'>[]> {
    return tx.query(`DELETE FROM timers WHERE id = $1 RETURNING ${FIRED}`, [timerId]);
  }

  takeOverdue(tx: Transaction, bySeconds: number, limit: number): Promise<EventData<'timer.fired'>[]> {
    return tx.query(
      `DELETE FROM timers WHERE id IN (
         SELECT id FROM timers WHERE due_at < now() - make_interval(secs => $1) LIMIT $2 FOR UPDATE SKIP LOCKED
       ) RETURNING ${FIRED}`,
      [bySeconds, limit],
    );
  }
}
