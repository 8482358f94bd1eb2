import { type Firing, headOf, lineOf, SKIP_REASONS, type SkipReason } from '@muster/contracts';
import { Outbox, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { Launch, LaunchEnding } from '../launches/launch';
import { Launcher } from '../launches/launcher';
import { ProjectCopies } from '../launches/project-copies';
import { FiringsRepository } from './firings.repository';
import { admit, sortDue, type Span } from './policies';
import { isoOf, type Schedule } from './schedule';
import { Timetable } from './timetable';

const KEPT_ERROR_LENGTH = 1000;

const about = ({ id, settings }: Schedule): { scheduleId: string; name: string } => ({
  scheduleId: id,
  name: settings.name,
});

/** What happens to a schedule as it fires and its runs end. The caller locks it before, and saves it after. */
@Injectable()
export class Firings {
  constructor(
    private readonly repository: FiringsRepository,
    private readonly launcher: Launcher,
    private readonly projects: ProjectCopies,
    private readonly outbox: Outbox,
  ) {}

  async fireDue(tx: Transaction, schedule: Schedule, first: number, now: number): Promise<void> {
    const { settings } = schedule;
    const due = sortDue(new Timetable(settings), settings.missed, first, now);
    schedule.nextRunAt = isoOf(due.next);
    if (due.missed) await this.skip(tx, schedule, due.missed, 'missed');
    for (const time of due.firings) {
      const outcome = await this.fire(tx, schedule, time, { isCatchUp: due.isCatchUp });
      if (typeof outcome === 'string')
        await this.skip(tx, schedule, { from: time, through: time, count: 1 }, outcome);
    }
  }

  /** Starts or queues a firing, or else gives the reason why not. */
  async fire(
    tx: Transaction,
    schedule: Schedule,
    time: number,
    { isManual = false, isCatchUp = false },
  ): Promise<Firing | SkipReason> {
    const hold = await this.projects.holdOn(tx, schedule.projectId);
    if (hold) return hold;
    const { overlap } = schedule.settings;
    const open = (await this.repository.listOpen(tx, schedule.uuid)).length;
    // Just after an outage, the end of the last run may not have been heard yet.
    const verdict = admit(isCatchUp && overlap === 'skip' && open === 1 ? 'queue' : overlap, open);
    if (verdict !== 'start' && verdict !== 'queue') return verdict;

    const scheduledAt = isoOf(time);
    const entry = { scheduledAt, through: scheduledAt, count: 1, isManual, reason: null };
    const firing = await this.repository.insert(tx, schedule.uuid, { ...entry, status: 'queued' });
    return verdict === 'start' ? this.start(tx, schedule, firing) : firing;
  }

  async end(tx: Transaction, schedule: Schedule, launch: Launch, ending: LaunchEnding): Promise<void> {
    const open = await this.repository.listOpen(tx, schedule.uuid);
    const firing = open.find(({ runId, planId }) => (runId ?? planId) === launch.id);
    if (!firing) return;
    const { status } = ending;
    const error = ending.error && headOf(ending.error, KEPT_ERROR_LENGTH);
    await this.repository.save(tx, schedule.uuid, {
      ...firing,
      status,
      error,
      finishedAt: isoOf(Date.now()),
    });
    const data = { ...about(schedule), scheduledAt: firing.scheduledAt, status, error };
    await this.outbox.add(tx, [{ type: 'schedule.finished', ...scopeOf(launch), data }]);
    tallyEnding(schedule, launch, ending);

    const { failuresInARow } = schedule.tally;
    const limit = schedule.settings.pauseAfterFailures;
    if (status === 'failed' && schedule.nextRunAt && limit > 0 && failuresInARow >= limit) {
      const times = failuresInARow === 1 ? 'once' : `${failuresInARow} times in a row`;
      return this.pause(tx, schedule, `It failed ${times}. ${lineOf(error ?? '', 300)}`);
    }
    const next = open.find((other) => other !== firing);
    if (next?.status !== 'queued') return;
    const hold = await this.projects.holdOn(tx, schedule.projectId);
    await (hold ? this.dropQueued(tx, schedule, hold) : this.start(tx, schedule, next));
  }

  /** Pauses it on Muster's own account, which is reported. */
  async pause(tx: Transaction, schedule: Schedule, message: string): Promise<void> {
    schedule.nextRunAt = null;
    schedule.pausedReason = message;
    await this.dropQueued(tx, schedule, 'paused');
    const data = { ...about(schedule), message };
    await this.outbox.add(tx, [{ type: 'schedule.paused', projectId: schedule.projectId, data }]);
  }

  async dropQueued(tx: Transaction, schedule: Schedule, reason: SkipReason): Promise<void> {
    const queued = (await this.repository.listOpen(tx, schedule.uuid)).filter(
      ({ status }) => status === 'queued',
    );
    for (const firing of queued)
      await this.repository.save(tx, schedule.uuid, { ...firing, status: 'skipped', reason });
    schedule.tally.skippedCount += queued.length;
    if (queued[0]) await this.reportSkip(tx, schedule, queued[0].scheduledAt, queued.length, reason);
  }

  private async start(tx: Transaction, schedule: Schedule, queued: Firing): Promise<Firing> {
    const { uuid, projectId, tally } = schedule;
    const { scheduledAt, isManual, number } = queued;
    const launch = await this.launcher.start(tx, {
      key: `schedule:${uuid}:${isManual ? number : scheduledAt}`,
      projectId,
      source: 'schedule',
      sourceId: uuid,
      title: schedule.settings.name,
      action: schedule.action,
      env: { MUSTER_SCHEDULED_AT: scheduledAt, MUSTER_SCHEDULE_ID: schedule.id },
    });
    // Only a clock that was set back brings a time round again.
    if (!launch.isNew) {
      const repeated: Firing = { ...queued, status: 'skipped', reason: 'repeated' };
      await this.repository.save(tx, uuid, repeated);
      tally.skippedCount++;
      return repeated;
    }

    const scope = scopeOf(launch);
    const { runId = null, planId = null } = scope;
    const startedAt = isoOf(Date.now());
    const firing: Firing = { ...queued, status: 'running', runId, planId, startedAt };
    await this.repository.save(tx, uuid, firing);
    tally.runCount++;
    tally.lastRunAt = startedAt;
    tally.lastRunStatus = 'running';
    tally.lastLaunchId = launch.id;
    await this.outbox.add(tx, [
      { type: 'schedule.fired', ...scope, data: { ...about(schedule), scheduledAt, isManual } },
    ]);
    return firing;
  }

  /** Skips in a row for one reason share an entry and a report, so a long pause floods nothing. */
  private async skip(tx: Transaction, schedule: Schedule, span: Span, reason: SkipReason): Promise<void> {
    const times = { scheduledAt: isoOf(span.from), through: isoOf(span.through), count: span.count };
    const entry = { ...times, isManual: false, status: 'skipped', reason } as const;
    schedule.tally.skippedCount += span.count;
    if (await this.repository.extendSkip(tx, schedule.uuid, entry)) return;
    await this.repository.insert(tx, schedule.uuid, entry);
    await this.reportSkip(tx, schedule, entry.scheduledAt, span.count, reason);
  }

  private reportSkip(
    tx: Transaction,
    schedule: Schedule,
    scheduledAt: string,
    count: number,
    reason: SkipReason,
  ): Promise<void> {
    const data = { ...about(schedule), scheduledAt, count, reason, message: SKIP_REASONS[reason] };
    return this.outbox.add(tx, [{ type: 'schedule.skipped', projectId: schedule.projectId, data }]);
  }
}

function scopeOf({ id, kind, projectId }: Launch): { projectId: string; runId?: string; planId?: string } {
  return kind === 'run' ? { projectId, runId: id } : { projectId, planId: id };
}

function tallyEnding({ tally }: Schedule, launch: Launch, { status, output, error }: LaunchEnding): void {
  if (status !== 'cancelled') tally.failuresInARow = status === 'failed' ? tally.failuresInARow + 1 : 0;
  // Runs that overlap can end out of order, and the newest has the last word.
  if (tally.lastRunStatus !== 'running') return;
  tally.lastOutput = output ?? undefined;
  tally.lastError = error ?? undefined;
  if (tally.lastLaunchId === launch.id) tally.lastRunStatus = status === 'success' ? 'success' : 'failed';
}
