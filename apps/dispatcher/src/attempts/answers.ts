import { headOf, LIMITS } from '@muster/contracts';
import { noted } from './decisions';
import { feedbackOn } from './failures';
import type { EventOf, Progress } from './progress';
import { revived } from './revived';
import { finish, land, only, proceed, restart, type Step, type Surroundings } from './steps';

const MAX_REVISIONS = 10;

/** What a person's answer to a gate brings about. */
export function followAnswer(
  before: Progress,
  event: EventOf<'approval-answered'>,
  world: Surroundings,
): Step {
  const { awaitedApproval, cleared } = before;
  if (awaitedApproval?.id !== event.approvalId) return only(before);
  const progress: Progress = { ...before, awaitedApproval: null };
  if (event.denial !== null) {
    const cause = awaitedApproval.gate === 'continue_task' && progress.feedback?.failure.message;
    const error = cause ? headOf(`${cause} ${event.denial}`, LIMITS.summary) : event.denial;
    return finish({ ...progress, error }, 'failed', world);
  }
  switch (awaitedApproval.gate) {
    case 'merge_task':
      return land({ ...progress, cleared: { ...cleared, merge: true, review: true } }, world);
    case 'start_task':
      return proceed({ ...progress, stage: null, round: 0, cleared: { ...cleared, start: true } }, world);
    case 'continue_task': {
      const { feedback } = progress;
      const keepsWork = feedback?.paused !== undefined || feedback?.failure.reason === 'rejected';
      const outcome = feedback?.paused ? 'resume' : 'retry';
      const decision = { kind: 'triage', outcome, reason: event.note ?? 'Approved.', by: 'person' } as const;
      return proceed(
        {
          ...noted(progress, decision, world.now),
          stage: null,
          used: revived(progress).used,
          cleared: { ...cleared, start: true },
          feedback: feedback && { ...feedback, advice: event.note, keepsWork },
        },
        world,
      );
    }
  }
}

/** The same agent goes on from its work, with a person's comment. */
export function requestChanges(
  before: Progress,
  { comment }: EventOf<'request-changes'>,
  world: Surroundings,
): Step {
  const failure = { reason: 'rejected', message: 'A person has asked for changes.' } as const;
  const progress = noted(
    before,
    { kind: 'review', outcome: 'reject', reason: comment, by: 'person' },
    world.now,
  );
  const changes: Partial<Progress> = {
    status: 'available',
    work: 'open',
    completedAt: null,
    revisions: [...(progress.revisions ?? []), comment].slice(-MAX_REVISIONS),
    used: revived(progress).used,
    feedback: { ...feedbackOn(progress, 'review', failure), keepsWork: true },
  };
  return restart(progress, changes, world);
}

export function followDiscussion(
  before: Progress,
  event: EventOf<'discussion-moved'>,
  world: Surroundings,
): Step {
  const { discussionId: id, version, waitingFor, end } = event;
  if (before.stage !== 'discuss' || before.discussion?.id !== id || before.discussion.version >= version)
    return only(before);
  if (!end) return only({ ...before, waitingFor, discussion: { id, version } });
  if (end === 'cancelled')
    return finish({ ...before, error: 'Its discussion was cancelled.' }, 'failed', world);

  const assignedTo =
    before.assignedTo ??
    (before.needsAgent ? null : (end.proposedBy ?? world.rules.discuss?.agents[0] ?? null));
  const outcome = assignedTo === before.assignedTo ? 'decided' : (assignedTo as string);
  const reason = `Decided by ${end.decidedBy}: ${end.text}`;
  const progress = noted(before, { kind: 'discussion', outcome, reason, by: 'discussion' }, world.now);
  return proceed(
    { ...progress, stage: null, assignedTo, discussion: { id, version, agreed: end.text } },
    world,
  );
}
