import type { Lease } from '@muster/contracts';
import { Database, Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { underLease } from '../leases/lease-rules';
import { Matcher } from '../matching/matcher';
import { runEvent, type RunRow, type StoredRun } from '../runs/run-row';
import { SessionsRepository } from './sessions.repository';

/** Each waiting coding agent keeps a process of several hundred megabytes. */
const WAITING_PROCESSES_PER_SLOT = 4;

/** What a run's tool calls have in common: they act under its lease, and one that waits gives up the run's place. */
@Injectable()
export class RunCalls {
  constructor(
    private readonly database: Database,
    private readonly repository: SessionsRepository,
    private readonly matcher: Matcher,
    private readonly outbox: Outbox,
  ) {}

  /** Throws `stale_lease` unless the lease is current. */
  under<T>(lease: Lease, action: (tx: Transaction, run: StoredRun) => Promise<T>): Promise<T> {
    return this.database.transaction((tx) => this.within(tx, lease, (run) => action(tx, run)));
  }

  within<T>(tx: Transaction, lease: Lease, action: (run: StoredRun) => Promise<T>): Promise<T> {
    return this.matcher.matchAfter(tx, async () =>
      action(underLease(lease, await this.repository.findLeased(tx, lease))),
    );
  }

  async hasRoomToWait(tx: Transaction, run: RunRow): Promise<boolean> {
    if (run.place !== 'held') return true;
    const { slots, waitingRuns } = await this.repository.roomAround(tx, run);
    return waitingRuns < slots * WAITING_PROCESSES_PER_SLOT;
  }

  /** For a run whose process stays while it waits. On a machine that is full of such, it keeps its slot too. */
  async keepWaiting(tx: Transaction, run: RunRow): Promise<void> {
    await this.repository.noteAsked(tx, run.id);
    if (run.place !== 'given-up' && (await this.hasRoomToWait(tx, run)))
      await this.setPlace(tx, run, 'given-up');
  }

  /** Whether a run whose call has its answer may go on. One that gave up its place must have it back first. */
  async mayGoOn(tx: Transaction, run: RunRow): Promise<boolean> {
    if (run.place === 'held') return true;
    await this.repository.noteAsked(tx, run.id);
    if (run.place === 'given-up') return false; // Another of its calls is still waiting.
    if (!(await this.repository.roomAround(tx, run)).hasPlace) return false;
    await this.setPlace(tx, run, 'held');
    return true;
  }

  async setPlace(tx: Transaction, { id }: RunRow, place: 'held' | 'given-up'): Promise<void> {
    const run = await this.repository.setPlace(tx, id, place);
    await this.outbox.add(tx, [runEvent('run.waiting', run, { waitingFor: run.waitingFor })]);
  }
}
