import {
  headlineOf as headlineOfDecision,
  headOf,
  isFinished,
  type PlanSummary,
  type Stage,
  type Task,
  type TaskDecision,
} from '@muster/contracts';
import { shortId } from '../../support/find';
import { count, oneLine } from '../../support/output';

const DOING: Record<Stage, string> = {
  approval: 'waiting for approval',
  branch: 'running',
  execute: 'running',
  verify: 'checking',
  merge: 'merging',
  select: 'choosing an agent',
  discuss: 'discussing',
  review: 'in review',
  triage: 'in triage',
};

/** A command outside a repository is its own check: it exited 0, and nobody is asked to merge what it did. */
export function isUnverified({ status, attempts, verified, kind, agent, result }: Task): boolean {
  const needsCheck = agent !== null || result?.commit !== undefined;
  return status === 'completed' && attempts > 0 && !verified && kind !== 'branch' && needsCheck;
}

/** Steps are Muster's own business, and worth a line only when they do something or go wrong. */
export function isWorthShowing({ kind, status, attempts, waitingFor }: Task): boolean {
  if (kind === 'branch') return status === 'failed' || waitingFor !== null;
  return kind !== 'checkpoint' || attempts > 0;
}

/** One word for where a task stands. */
export function stateOf({ status, stage, waitingFor, attempts, isAvailable, isAttached }: Task): string {
  if (isFinished(status)) return status;
  if (isAttached) return 'attached';
  if (stage === 'approval') return DOING.approval;
  if (stage === 'select' || stage === 'discuss' || stage === 'triage') return DOING[stage];
  if (isAvailable) return 'available';
  if (status === 'available') return stage === null && attempts > 0 ? 'retrying' : 'queued';
  if (status !== 'in-progress') return status;
  return waitingFor ? 'waiting' : DOING[stage ?? 'execute'];
}

export function lastLineOf(text: string): string {
  return oneLine(
    text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? '',
  );
}

/** The most useful thing to know about a task in its state. */
export function detailOf(task: Task): string {
  if (task.status === 'failed') return oneLine(task.error ?? '');
  if (task.status === 'completed') return headOf(lastLineOf(task.result?.summary ?? ''), 200);
  if (task.status === 'claimed') return oneLine(`by ${task.claimedBy}`);
  if (task.waitingFor) return oneLine(task.waitingFor);
  if (task.status === 'blocked')
    return task.dependsOn.length > 0 ? oneLine(`after ${task.dependsOn.slice(0, 8).join(', ')}`) : '';
  return task.attempts > 1 && task.error ? `attempt ${task.attempts}, after: ${oneLine(task.error)}` : '';
}

function isSame(a: TaskDecision, b: TaskDecision): boolean {
  return a.at === b.at && a.kind === b.kind && a.outcome === b.outcome && a.attempt === b.attempt;
}

/** What has been decided about a task since `before`. Only the latest decisions are kept, so they are not counted. */
export function newDecisions({ key, decisions }: Task, before: Task | undefined): string[] {
  return decisions
    .filter((decision) => !before?.decisions.some((known) => isSame(known, decision)))
    .map((decision) => oneLine(`[${key}] ${headlineOfDecision(decision)}: ${headOf(decision.reason, 300)}`));
}

export function headlineOf({ id, name, taskCount, branch }: PlanSummary): string {
  return `Plan ${shortId(id)} "${oneLine(name)}": ${count(taskCount, 'task')}${branch ? `, on the branch ${branch}` : ''}`;
}
