import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Pressure } from './pressure';

@Injectable()
export class PressureRepository {
  /** Undefined while another replica is looking. `now` is the clock that they share. */
  async take(tx: Transaction): Promise<(Pressure & { now: number }) | undefined> {
    const [row] = await tx.query<Pressure & { now: number }>(
      `SELECT is_short, turning_since, (extract(epoch FROM now()) * 1000)::bigint AS now
       FROM fleet_pressure WHERE id = 1 FOR UPDATE SKIP LOCKED`,
    );
    return row;
  }

  async save(tx: Transaction, { isShort, turningSince }: Pressure): Promise<void> {
    await tx.query('UPDATE fleet_pressure SET is_short = $1, turning_since = $2 WHERE id = 1', [
      isShort,
      turningSince,
    ]);
  }
}
