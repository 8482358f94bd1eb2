import { type Action, type ScheduledTask, type ScheduleSettings, summaryOfAction } from '@muster/contracts';
import { Timetable } from './timetable';

export type Settings = Required<Omit<ScheduleSettings, 'enabled'>>;

/** What its runs have left. */
export type Tally = Pick<
  ScheduledTask,
  'lastRunAt' | 'lastRunStatus' | 'lastError' | 'lastOutput' | 'runCount' | 'skippedCount' | 'failuresInARow'
> & { lastLaunchId?: string };

export interface Schedule {
  /** An id can be used again once its schedule is removed. This never is. */
  uuid: string;
  projectId: string;
  id: string;
  settings: Settings;
  description: string;
  action: Action;
  /** Null while it is paused. */
  nextRunAt: string | null;
  pausedReason: string | null;
  tally: Tally;
  createdAt: string;
}

export function withDefaults(id: string, settings: ScheduleSettings): Settings {
  const {
    name = id,
    cron,
    timezone = 'UTC',
    overlap = 'skip',
    missed = 'once',
    pauseAfterFailures = 5,
  } = settings;
  return { name, cron, timezone, overlap, missed, pauseAfterFailures };
}

export const isoOf = (time: number): string => new Date(time).toISOString();

/** Gives it new settings. A resumed one starts afresh, and makes up for nothing from its pause. */
export function configure(schedule: Schedule, settings: Settings, isEnabled: boolean, now: number): void {
  const timetable = new Timetable(settings);
  const { cron, timezone } = schedule.settings;
  const keepsTime = schedule.nextRunAt !== null && cron === settings.cron && timezone === settings.timezone;
  if (isEnabled && schedule.nextRunAt === null) {
    schedule.pausedReason = null;
    schedule.tally.failuresInARow = 0;
  }
  if (!isEnabled) schedule.nextRunAt = null;
  else if (!keepsTime) schedule.nextRunAt = isoOf(timetable.next(now));
  schedule.settings = settings;
  schedule.description = timetable.description;
}

export function toScheduledTask(schedule: Schedule): ScheduledTask {
  const { id, projectId, settings, description, nextRunAt, pausedReason, createdAt } = schedule;
  const { lastLaunchId, ...tally } = schedule.tally;
  return {
    id,
    projectId,
    ...settings,
    description,
    ...summaryOfAction(schedule.action),
    enabled: nextRunAt !== null,
    pausedReason: pausedReason ?? undefined,
    nextRunAt: nextRunAt ?? undefined,
    ...tally,
    createdAt,
  };
}
