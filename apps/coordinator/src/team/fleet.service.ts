import type { FleetHold } from '@muster/contracts';
import { Database, Outbox } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { Matcher } from '../matching/matcher';
import { RunnerOrders } from '../matching/runner-orders';
import { RunnersRepository } from '../runners/runners.repository';
import { TeamRepository } from './team.repository';

@Injectable()
export class FleetService {
  constructor(
    private readonly database: Database,
    private readonly repository: TeamRepository,
    private readonly runners: RunnersRepository,
    private readonly orders: RunnerOrders,
    private readonly matcher: Matcher,
    private readonly outbox: Outbox,
  ) {}

  readHold(): Promise<FleetHold> {
    return this.repository.readFleetHold(this.database);
  }

  setPaused(frozen: boolean): Promise<FleetHold> {
    return this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () => {
        const hasChanged = await this.repository.setFleetHold(tx, frozen);
        const hold = await this.repository.readFleetHold(tx);
        for (const runnerId of await this.runners.listOnlineIds(tx))
          this.orders.push(tx, runnerId, { frozen });
        if (hasChanged) await this.outbox.add(tx, [{ type: 'fleet.updated', data: hold }]);
        return hold;
      }),
    );
  }
}
