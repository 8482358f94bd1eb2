import { Bus } from '@muster/bus';
import { groupBy, type Lease, type Orders, SUBJECTS } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';

/** Pushes orders to runners once they are committed. A push that is lost is repeated at the next heartbeat. */
@Injectable()
export class RunnerOrders {
  constructor(private readonly bus: Bus) {}

  push(tx: Transaction, runnerId: string, orders: Orders): void {
    tx.afterCommit(() => this.bus.notify(SUBJECTS.orders(runnerId), orders));
  }

  /** Tells a run that it has news. One with no lease finds out when it gets the next. */
  notify(
    tx: Transaction,
    { id, fence, runnerId }: { id: string; fence: number; runnerId: string | null },
  ): void {
    if (runnerId) this.push(tx, runnerId, { notify: [{ runId: id, fence }] });
  }

  /** One message for each runner. */
  pushLeases(
    tx: Transaction,
    order: 'start' | 'cancel' | 'revoke',
    leases: (Lease & { runnerId: string })[],
  ): void {
    for (const [runnerId, own] of groupBy(leases, (lease) => lease.runnerId)) {
      this.push(tx, runnerId, { [order]: own.map(({ runId, fence }) => ({ runId, fence })) });
    }
  }
}
