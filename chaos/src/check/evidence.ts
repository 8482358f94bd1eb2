import type {
  Approval,
  Budget,
  FeedEvent,
  Firing,
  ParkedMessage,
  Plan,
  Run,
  TranscriptEntry,
} from '@muster/contracts';
import type { Fault } from '../faults/fault';

/** What was done to the stack, and what its clients were told. Times are milliseconds since 1970. */
export interface History {
  faults: (Fault & { from: number; to?: number })[];
  /** How long after a round the stack worked again. Null if it never did. */
  recoveries: { after: string; ms: number | null }[];
  /** Processes that ended unasked. */
  deaths: { member: string; cause: string; at: number }[];
  /** Answers to single requests. `status` is null if none came. */
  answers: { during?: string; path: string; status: number | null; retryAfter: string | null; ms: number }[];
  /** Errors other than an outage, from calls that had to succeed. */
  refusals: string[];
  plans: { id: string; name: string }[];
  results: { taskId: string; runId: string | null; summary: string }[];
  approvals: Pick<Approval, 'id' | 'status'>[];
  entries: (TranscriptEntry & { runId: string })[];
  events: Pick<FeedEvent, 'seq' | 'id'>[];
}

export function emptyHistory(): History {
  return {
    faults: [],
    recoveries: [],
    deaths: [],
    answers: [],
    refusals: [],
    plans: [],
    results: [],
    approvals: [],
    entries: [],
    events: [],
  };
}

/**
 * A line that was appended to one file, without Muster's part in it. The file gives their order.
 * - `start`, `end`: an execution of a command task. `value` is its mark, which no other execution has.
 * - `check`: a check has passed. `value` is the marks in the files that it saw, sorted, with commas.
 * - `approve`: a person is about to approve a task or an agent's command.
 * - `act`: an agent's command has run.
 * - `answer`: the model has answered. `value` is the tokens.
 * - `tick`: the schedule's command has run. `value` is its run.
 */
export interface LedgerLine {
  what: 'start' | 'end' | 'check' | 'approve' | 'act' | 'answer' | 'tick';
  plan: string;
  key: string;
  value: string;
}

/** A commit on a plan's branch, with the marks in its files, sorted. */
export interface Commit {
  id: string;
  marks: string[];
}

/** What is there once the faults have ended and the stack has come to rest. */
export interface FinalState {
  plans: Plan[];
  runs: Run[];
  /** By run. */
  transcripts: Record<string, TranscriptEntry[]>;
  approvals: Approval[];
  budgets: Budget[];
  firings: Firing[];
  feed: FeedEvent[];
  parked: ParkedMessage[];
  /** By plan, oldest first, without the base. */
  commits: Record<string, Commit[]>;
  /** Processes of tasks, and worktrees. */
  leftovers: string[];
}

export interface Evidence {
  history: History;
  ledger: LedgerLine[];
  state: FinalState;
}

/** Gives a sentence for each violation. */
export type Rule = (evidence: Evidence) => string[];
