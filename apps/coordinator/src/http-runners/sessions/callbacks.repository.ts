import { headOf } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { type Callback, CALLBACK_TEXT_LENGTH, CALLBACKS_PER_PROMPT } from './callback-prompt';

@Injectable()
export class CallbacksRepository {
  async add(tx: Transaction, parentUuid: string, { childId, hasFailed, text }: Callback): Promise<void> {
    await tx.query(
      'INSERT INTO http_callbacks (parent_uuid, child_id, has_failed, text) VALUES ($1, $2, $3, $4)',
      [parentUuid, childId, hasFailed, headOf(text, CALLBACK_TEXT_LENGTH)],
    );
  }

  /** Removes the oldest, and gives them in order. */
  take(tx: Transaction, parentUuid: string): Promise<Callback[]> {
    return tx.query(
      `WITH taken AS (
         DELETE FROM http_callbacks WHERE parent_uuid = $1
           AND seq = ANY (ARRAY(SELECT seq FROM http_callbacks WHERE parent_uuid = $1 ORDER BY seq LIMIT $2))
         RETURNING *
       ) SELECT child_id, has_failed, text FROM taken ORDER BY seq`,
      [parentUuid, CALLBACKS_PER_PROMPT],
    );
  }
}
