import type { Demands, EventData, Failure, FinalOutcome, Stage, Task } from '@muster/contracts';

/** Where a task stands. `advance` is the only thing that changes it. */
export interface Progress extends Pick<
  Task,
  | 'status'
  | 'attempts'
  | 'stage'
  | 'waitingFor'
  | 'runId'
  | 'stageRunId'
  | 'verified'
  | 'result'
  | 'error'
  | 'startedAt'
  | 'completedAt'
> {
  /** Each way of going round again has its own bound. `repeats` counts for the current stage. */
  used: { retries: number; sendBacks: number; repairs: number; repeats: number };
  /** The run that is awaited, and the version of the last event seen of it. Any other run's events are stale. */
  awaitedRun: { id: string; version: number } | null;
  awaitedTimerId: string | null;
  /** Its place in the merge queue. */
  turn: 'queued' | 'held' | null;
  queuedAt: string | null;
  /** Asked to stop while merging: whether it is cancelled depends on whether the commit lands. */
  isCancelling: boolean;
  /** Where the work was done, for the stages that must find it. */
  workedAt: { demands: Demands; place?: EventData<'run.finished'>['place'] } | null;
  /** What went wrong last time, for the next attempt. */
  feedback: Feedback | null;
}

export interface Feedback {
  stage: Stage;
  failure: Failure;
  /** Holds what the attempt did. */
  commit?: string;
}

/** The fixed facts about a task that decide its way. */
export interface Rules {
  stages: Stage[];
  retries: number;
  /** For a checkpoint: how many repair tasks it may start. */
  repairs: number;
}

export type TaskEvent =
  | { type: 'unblocked' }
  | { type: 'run-moved'; runId: string; version: number; isRunning: boolean; waitingFor: string | null }
  | {
      type: 'run-finished';
      runId: string;
      outcome: FinalOutcome;
      workedAt: NonNullable<Progress['workedAt']>;
    }
  | { type: 'timer-fired'; timerId: string }
  | { type: 'turn-granted' }
  | { type: 'dependency-stopped'; key: string; status: 'failed' | 'cancelled' }
  | { type: 'covered-by-checkpoint' }
  | { type: 'cancel' }
  | { type: 'retry'; isUnblocked: boolean };

export type Effect =
  | { type: 'start-run'; runId: string; stage: Stage; follows?: string }
  | { type: 'withdraw-run'; runId: string }
  | { type: 'set-timer'; timerId: string; seconds: number }
  | { type: 'release-workspace'; attempt: number }
  | { type: 'add-repair'; failure: Failure };

export function initialProgress(doneAt: string | null): Progress {
  return {
    status: doneAt ? 'completed' : 'blocked',
    attempts: 0,
    stage: null,
    waitingFor: null,
    runId: null,
    stageRunId: null,
    verified: false,
    result: null,
    error: null,
    startedAt: null,
    completedAt: doneAt,
    used: { retries: 0, sendBacks: 0, repairs: 0, repeats: 0 },
    awaitedRun: null,
    awaitedTimerId: null,
    turn: null,
    queuedAt: null,
    isCancelling: false,
    workedAt: null,
    feedback: null,
  };
}
