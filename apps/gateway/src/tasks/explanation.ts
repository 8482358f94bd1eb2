import { isRunFinished, type Run, STAGE_DOINGS, type Task, type TaskDetail } from '@muster/contracts';

const MAX_NAMED = 5;

function whyCompleted({ attempts, verified, decisions }: Task): string {
  if (attempts === 0) return 'It is completed, with no work of its own.';
  const review = decisions.findLast(({ kind, attempt }) => kind === 'review' && attempt === attempts);
  const checks = verified ? 'Checks have passed on it.' : 'No check has run on it.';
  return `It is completed, on attempt ${attempts}. ${checks}${review?.outcome === 'accept' ? ' Its reviewer accepted it.' : ''}`;
}

function whyBlocked({ waitingFor }: Task, blockers: Task[]): string {
  const named = blockers.slice(0, MAX_NAMED).map(({ key, status }) => `"${key}" (${status})`);
  const more = blockers.length > MAX_NAMED ? ', and more' : '';
  return `It is blocked by ${named.join(', ') || 'other tasks'}${more}. ${waitingFor ?? ''}`.trim();
}

/** `run` is that of its stage. Only the run knows why no runner takes it. */
export function explainState(task: Task, blockers: Task[], run: Run | undefined): string {
  const { status, stage, waitingFor } = task;
  if (status === 'completed') return whyCompleted(task);
  if (status === 'cancelled') return 'It was cancelled.';
  if (status === 'failed') return `It failed. ${task.error ?? ''}`.trim();
  if (status === 'blocked') return whyBlocked(task, blockers);
  if (status === 'claimed') return `${task.claimedBy} has claimed it, until ${task.claimExpiresAt}.`;
  if (run?.status === 'pending')
    return `Its ${stage ?? 'next'} stage has not started. ${run.waitingFor ?? ''}`.trim();
  const wait = (run && !isRunFinished(run.status) ? run.waitingFor : null) ?? waitingFor;
  if (wait) return `It waits for: ${wait}`;
  return stage ? STAGE_DOINGS[stage] : 'It is about to start.';
}

export function explainAgent({
  command,
  assignedTo,
  decisions,
  stage,
  isAvailable,
  claimedBy,
  prompt,
}: TaskDetail): string {
  if (command !== null) return 'It runs a command, and needs no agent.';
  const choice = decisions.findLast(
    ({ kind, outcome }) => kind === 'selection' || (kind === 'discussion' && outcome !== 'decided'),
  );
  if (choice?.outcome === assignedTo) {
    if (choice.kind === 'discussion') return `${assignedTo} carries out what its discussion decided.`;
    return `${assignedTo} was chosen by ${choice.by === 'rules' ? 'the rules' : 'the selector'}. ${choice.reason}`;
  }
  if (assignedTo) return `${assignedTo} was named for it, in its plan or by an assignment.`;
  if (choice) return `It goes to the coding agent that is logged in on its runner. ${choice.reason}`;
  if (stage === 'select' || stage === 'discuss') return 'Its agent is not chosen yet.';
  if (isAvailable || prompt === null) return claimedBy ? `${claimedBy} claimed it.` : 'It has no agent.';
  return 'No agent is named or chosen for it. Without one, it goes to the coding agent that is logged in on its runner.';
}
