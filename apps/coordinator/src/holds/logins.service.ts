import { describeHold, type LoginVerdict, type RefusalVerdict, type RunnerInput } from '@muster/contracts';
import { Database, Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { runEvent, type RunRow } from '../runs/run-row';
import { RunCalls } from '../sessions/run-calls';
import { afterRefusal, MAX_REFUSALS, needsPerson } from './hold-rules';
import { type HoldRow, HoldsRepository, toHold } from './holds.repository';
import { HoldsService } from './holds.service';

/** What runs ask and tell about the logins that they use. */
@Injectable()
export class LoginsService {
  constructor(
    private readonly database: Database,
    private readonly repository: HoldsRepository,
    private readonly holds: HoldsService,
    private readonly calls: RunCalls,
    private readonly outbox: Outbox,
  ) {}

  async check({ login, ...lease }: RunnerInput<'checkLogin'>): Promise<LoginVerdict> {
    // Only a run that a hold concerns takes its turn at the lock.
    if (!(await this.repository.isConcerned(this.database, lease.runId, login)))
      return { status: 'clear', isOnTrial: false };
    return this.calls.under(lease, async (tx, run) => {
      const hold = await this.repository.find(tx, login);
      if (hold && (await this.mustWait(tx, hold, run))) return this.putInLine(tx, hold, run);
      if (hold?.secondsLeft === 0) await this.repository.giveTrial(tx, hold.id, run.id);
      return { status: 'clear', isOnTrial: true };
    });
  }

  confirm({ login, ...lease }: RunnerInput<'confirmLogin'>): Promise<void> {
    return this.calls.under(lease, async (tx, run) => {
      await this.repository.forgetRefusals(tx, run.id);
      const hold = await this.repository.find(tx, login);
      // One with time left began after this run was let through.
      if (hold && !hold.secondsLeft) await this.holds.end(tx, hold.id);
    });
  }

  reportRefusal(report: RunnerInput<'reportRefusal'>): Promise<RefusalVerdict> {
    const { login, cause, message } = report;
    return this.calls.under(report, async (tx, run) => {
      const before = await this.repository.find(tx, login);
      const standing = afterRefusal(before, report);
      const hold = standing ? await this.repository.save(tx, login, standing, message) : (before as HoldRow);
      if (standing) await this.announce(tx, hold, run, before?.cause !== hold.cause);

      if (needsPerson(cause)) {
        // The run that brings the news fails with it.
        const waits = !standing && (await this.mustWait(tx, hold, run));
        return waits ? this.putInLine(tx, hold, run) : { status: 'failed' };
      }
      if ((await this.repository.countRefusal(tx, run.id)) < MAX_REFUSALS)
        return this.putInLine(tx, hold, run);
      return { status: 'failed', reason: `Gave up after waiting for it ${MAX_REFUSALS - 1} times.` };
    });
  }

  /** Where a person must act, only a plan that was going well waits. Other work tries the login, and so fails at once. */
  private async mustWait(tx: Transaction, hold: HoldRow, run: RunRow): Promise<boolean> {
    if (hold.secondsLeft === null) return this.repository.isWorthWaiting(tx, hold, run);
    return hold.secondsLeft > 0 || (hold.trialRunId ?? run.id) !== run.id;
  }

  private async putInLine(
    tx: Transaction,
    hold: HoldRow,
    run: RunRow,
  ): Promise<{ status: 'held'; reason: string }> {
    const reason = describeHold(hold);
    await this.repository.addWait(tx, run.id, hold.id, reason);
    return { status: 'held', reason };
  }

  private async announce(tx: Transaction, hold: HoldRow, by: RunRow, isNew: boolean): Promise<void> {
    const waiting = await this.repository.rewordWaits(tx, hold.id, describeHold(hold));
    const scope = { projectId: by.projectId, planId: by.planId ?? undefined, runId: by.id };
    await this.outbox.add(tx, [
      { type: isNew ? 'hold.opened' : 'hold.extended', ...scope, data: toHold(hold) },
      ...waiting.map((run) => runEvent('run.waiting', run, { waitingFor: run.waitingFor })),
    ]);
  }
}
