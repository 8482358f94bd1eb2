import type {
  Demands,
  DiscussionDecision,
  EventData,
  Failure,
  FinalOutcome,
  RunResult,
  Stage,
  PlanTask,
  Task,
  TaskDecision,
  TaskGate,
} from '@muster/contracts';

export type RunStage = Exclude<Stage, 'approval' | 'discuss'>;
/** A run in which a judge answers a question. */
export type JudgedStage = Extract<Stage, 'select' | 'review' | 'triage'>;

export function isJudged(stage: Stage): stage is JudgedStage {
  return stage === 'select' || stage === 'review' || stage === 'triage';
}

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
  | 'assignedTo'
  | 'claimedBy'
  | 'claimedAt'
  | 'isAttached'
> {
  /** What sets it going once it is unblocked. One that was assigned by hand is in progress from then on. */
  starts: 'by-itself' | 'as-assigned' | 'when-taken';
  /** It waits to be claimed or assigned, and for nothing else. */
  isPooled: boolean;
  /** `runId` is the run that holds it, if one does. `awaitedTimerId` ends it. */
  claim: { id: string; runId?: string; expiresAt: string } | null;
  /** The claim whose holder completed or failed it, and may say so again. */
  settledClaimId: string | null;
  settledAs?: 'complete' | 'fail';
  /** Whether only its checks and merge remain. `overtaken`: it has waited for other tasks since. */
  work: 'open' | 'done' | 'overtaken' | 'done-by-hand';
  /** What its own agent has said of it. It counts when that agent's run ends. */
  verdict: { summary: string } | { error: string } | null;
  /** How many agents in a row have set another to work to bring it about. */
  round: number;
  awaitedApproval: { id: string; gate: TaskGate['operation'] } | null;
  /** It has gained a dependency since its worktree was cut. Its checks are to see that work too. */
  hasLateDependency?: boolean;
  /** The gates that have been opened: for this assignee, and for this attempt's work. */
  cleared: { start: boolean; merge: boolean; review?: boolean };
  /** Each way of going round again has its own bound. `repeats` counts for the current stage. */
  used: {
    retries: number;
    sendBacks: number;
    repairs: number;
    repeats: number;
    rejections?: number;
    triages?: number;
  };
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
  decisions?: TaskDecision[];
  /** What people have asked for since it began. Each later attempt, and its reviewer, is told. */
  revisions?: string[];
  /** The selector is to choose its agent, which is none of `failedAgents`. */
  needsAgent?: boolean;
  /** Agents from which triage has taken it. */
  failedAgents?: string[];
  /** `agreed` is what it decided. */
  discussion?: { id: string; version: number; agreed?: string };
}

export interface Feedback {
  stage: Stage;
  failure: Failure;
  /** Holds what the attempt did. */
  commit?: string;
  /** From triage, or from a person. */
  advice?: string;
  /** The next attempt starts from `commit`. */
  keepsWork?: boolean;
  /** The run that a limit stopped. With `keepsWork`, the next attempt of the same agent goes on in its session. */
  paused?: { runId: string; agentId: string | null };
}

/** The fixed facts about a task that decide its way. */
export interface Rules {
  stages: RunStage[];
  retries: number;
  approval?: 'before' | 'before-merge' | 'none';
  /** For a checkpoint: how many repair tasks it may start. */
  repairs: number;
  /** A task with a command has no agent. */
  command?: string;
  /** With acceptance criteria: how many rejections fail it. */
  reviews?: number;
  triage?: boolean;
  discuss?: PlanTask['discuss'];
}

/** What a person or an agent asks of a task. It can be refused. */
export type TaskRequest =
  | { type: 'assign'; assignee: string | null; round: number }
  /** Changes only the name on the task, ahead of a request that stops or ends it. */
  | { type: 'set-assignee'; assignee: string | null }
  | { type: 'reopen' }
  | { type: 'claim'; claimId: string; claimant: string; seconds: number; renews: boolean; runId?: string }
  /** A person's word, without a claim, overrules a claim only if `overrules` is set. */
  | { type: 'complete'; claimId?: string; result: RunResult; overrules?: boolean }
  | { type: 'fail'; claimId?: string; error: string; overrules?: boolean }
  | { type: 'attach' }
  | { type: 'hand-back'; work: Partial<RunResult> }
  | { type: 'request-changes'; comment: string }
  | { type: 'cancel' }
  | { type: 'retry' };

export type TaskEvent =
  | TaskRequest
  | { type: 'unblocked' }
  | { type: 'dependency-added' }
  | {
      type: 'run-moved';
      runId: string;
      version: number;
      isRunning: boolean;
      waitingFor: string | null;
      runnerId?: string;
    }
  | { type: 'claimant-ended'; runId: string }
  | { type: 'approval-answered'; approvalId: string; denial: string | null; note?: string }
  | {
      type: 'discussion-moved';
      discussionId: string;
      version: number;
      waitingFor: string | null;
      end?: DiscussionDecision | 'cancelled';
    }
  | { type: 'assignee-retired'; agentId: string; heirId: string | null }
  | {
      type: 'run-finished';
      runId: string;
      outcome: FinalOutcome;
      workedAt: NonNullable<Progress['workedAt']>;
    }
  | { type: 'timer-fired'; timerId: string }
  | { type: 'turn-granted' }
  | { type: 'dependency-stopped'; key: string; status: 'failed' | 'cancelled' }
  /** After a restore: the branch has its work already. */
  | { type: 'found-merged'; commit: string; onto: string }
  | { type: 'covered-by-checkpoint' };

export type EventOf<Type extends TaskEvent['type']> = Extract<TaskEvent, { type: Type }>;

export type Effect =
  | { type: 'start-run'; runId: string; stage: RunStage; follows?: string }
  | { type: 'withdraw-run'; runId: string }
  | { type: 'set-timer'; timerId: string; seconds: number }
  | { type: 'release-workspace'; attempt: number }
  | { type: 'ask-approval'; approvalId: string; gate: TaskGate['operation'] }
  | { type: 'withdraw-approval'; approvalId: string }
  | { type: 'start-discussion'; discussionId: string }
  | { type: 'withdraw-discussion'; discussionId: string }
  | { type: 'tell-agent'; agentId: string; action: EventData<'task.assigned'>['action'] }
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
    assignedTo: null,
    claimedBy: null,
    claimedAt: null,
    isAttached: false,
    starts: 'by-itself',
    isPooled: false,
    claim: null,
    settledClaimId: null,
    work: 'open',
    verdict: null,
    round: 0,
    awaitedApproval: null,
    cleared: { start: false, merge: false },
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
