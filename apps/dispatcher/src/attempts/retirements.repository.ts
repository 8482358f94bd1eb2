import type { MusterEvent } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

@Injectable()
export class RetirementsRepository {
  /** Gives who inherits in the end: the heir, or if that has retired since, its heir. */
  async record(tx: Transaction, { at, data }: MusterEvent<'agent.retired'>): Promise<string | null> {
    await tx.lock(`retirements ${data.projectId}`);
    const [last] = await tx.query<{ heirId: string | null }>(
      `WITH RECURSIVE stored AS (INSERT INTO retirements VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING),
       line (heir_id, at) AS (
         SELECT $4::text, $3::timestamptz
         UNION ALL
         SELECT next.* FROM line, LATERAL (
           SELECT heir_id, at FROM retirements WHERE project_id = $1 AND agent_id = line.heir_id AND at > line.at ORDER BY at LIMIT 1
         ) AS next
       ) SELECT heir_id FROM line ORDER BY at DESC LIMIT 1`,
      [data.projectId, data.agentId, at, data.heirId],
    );
    return last?.heirId ?? null;
  }
}
