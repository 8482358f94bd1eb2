import {
  type Failure,
  type FinalOutcome,
  headOf,
  judgeIdOf,
  LIMITS,
  reviewSchema,
  selectionSchema,
  type TaskDecision,
  type TriageAction,
  triageAmong,
} from '@muster/contracts';
import type { z } from 'zod';
import { noted } from './decisions';
import { MAX_STAGE_REPEATS, triageActionsFor } from './failure-policy';
import { failStage, feedbackOn, repeatStage } from './failures';
import type { Effect, JudgedStage, Progress } from './progress';
import { after, askApproval, finish, land, proceed, startStage, type Step, type Surroundings } from './steps';

type Judged = Exclude<FinalOutcome, { status: 'cancelled' }>;

/** A runner checks an answer, but a program of anyone's can be a runner. */
function answerOf<Answer>(
  outcome: Judged,
  schema: z.ZodType<Answer>,
): { answer: Answer } | { failure: Failure } {
  if (outcome.status !== 'completed') return { failure: outcome.failure };
  const parsed = schema.safeParse(outcome.result.answer);
  return parsed.success
    ? { answer: parsed.data }
    : { failure: { reason: 'invalid_answer', message: 'It gave no valid answer.' } };
}

function record(
  progress: Progress,
  decision: Pick<TaskDecision, 'kind' | 'outcome' | 'reason' | 'by'>,
  { now }: Surroundings,
): Progress {
  return noted(progress, { ...decision, runId: progress.stageRunId ?? undefined }, now);
}

export function endJudgement(
  progress: Progress,
  stage: JudgedStage,
  outcome: FinalOutcome,
  world: Surroundings,
): Step {
  if (outcome.status === 'cancelled') return finish(progress, 'cancelled', world);
  return { select: endSelection, review: endReview, triage: endTriage }[stage](progress, outcome, world);
}

function endSelection(before: Progress, outcome: Judged, world: Surroundings): Step {
  const read = answerOf(outcome, selectionSchema);
  if ('failure' in read) {
    // The second time, only the rules are asked.
    return before.used.repeats === 0
      ? startStage({ ...before, used: { ...before.used, repeats: 1 } }, 'select', world)
      : finish({ ...before, error: read.failure.message }, 'failed', world);
  }
  const { agent, reason, isByRule } = read.answer;
  const former = before.assignedTo;
  const isDeadEnd = agent === null && former !== null;
  const choice = agent ?? (isDeadEnd ? 'nobody' : "the runner's coding agent");
  const progress = record(
    { ...before, stage: null, needsAgent: undefined },
    { kind: 'selection', outcome: choice, reason, by: isByRule ? 'rules' : 'model' },
    world,
  );
  if (isDeadEnd) return askApproval(progress, 'continue_task', world);
  const told: Effect[] =
    former && agent
      ? [
          { type: 'tell-agent', agentId: former, action: 'unassigned' },
          { type: 'tell-agent', agentId: agent, action: 'reassigned' },
        ]
      : [];
  return after(told, proceed({ ...progress, assignedTo: agent }, world));
}

function endReview(before: Progress, outcome: Judged, world: Surroundings): Step {
  const read = answerOf(outcome, reviewSchema);
  if ('failure' in read) return withoutReview(before, read.failure, world);
  if (before.assignedTo === judgeIdOf('evaluator'))
    return leaveToPerson(before, 'Its reviewer is its author.', world);

  const { verdict, reason, changes = [] } = read.answer;
  const progress = record(before, { kind: 'review', outcome: verdict, reason, by: 'model' }, world);
  if (verdict === 'accept') return accepted(progress, world);
  const failure: Failure = {
    reason: 'rejected',
    message: `The reviewer rejected the work: ${reason}`,
    output: headOf(changes.map((change) => `- ${change}`).join('\n'), LIMITS.summary) || undefined,
  };
  return failStage(progress, feedbackOn(progress, 'review', failure), world);
}

function accepted(progress: Progress, world: Surroundings): Step {
  const { cleared, used } = progress;
  return land({ ...progress, cleared: { ...cleared, review: true }, used: { ...used, repeats: 0 } }, world);
}

/** A reviewer that fails has passed nothing. Only where there is none to be had do the checks stand in. */
function withoutReview(progress: Progress, failure: Failure, world: Surroundings): Step {
  if (failure.reason !== 'no_judge') {
    const message = `The review failed. ${failure.message}`;
    if (progress.used.repeats < MAX_STAGE_REPEATS)
      return repeatStage(progress, { ...failure, message }, world);
    return leaveToPerson(progress, message, world);
  }
  if (!progress.verified)
    return leaveToPerson(progress, 'No model is at hand to review it, and no check has passed on it.', world);
  const reason = 'No model is at hand to review it, so its checks decide, and they passed.';
  return accepted(record(progress, { kind: 'review', outcome: 'skip', reason, by: 'rules' }, world), world);
}

function leaveToPerson(before: Progress, reason: string, world: Surroundings): Step {
  const outcome = world.rules.triage ? 'escalate' : 'give-up';
  const progress = record(before, { kind: 'review', outcome, reason, by: 'rules' }, world);
  return world.rules.triage
    ? askApproval(progress, 'merge_task', world)
    : finish({ ...progress, error: reason }, 'failed', world);
}

function endTriage(before: Progress, outcome: Judged, world: Surroundings): Step {
  const actions = triageActionsFor(before, world.rules);
  const read = answerOf(outcome, triageAmong(actions));
  const { action, reason, advice } =
    'answer' in read
      ? read.answer
      : {
          action: actions[0] as TriageAction,
          reason: `The rules decided. ${read.failure.message}`,
          advice: undefined,
        };
  const by = 'answer' in read ? 'model' : 'rules';
  const progress = record({ ...before, stage: null }, { kind: 'triage', outcome: action, reason, by }, world);
  if (action === 'escalate') return askApproval(progress, 'continue_task', world);

  const feedback = progress.feedback && { ...progress.feedback, advice, keepsWork: action === 'resume' };
  if (action !== 'reassign') return proceed({ ...progress, feedback }, world);
  const failedAgents = [...(progress.failedAgents ?? []), progress.assignedTo as string];
  // Whoever takes over gets the full number of tries, and an approval that named another agent does not cover them.
  return proceed(
    {
      ...progress,
      feedback,
      failedAgents,
      needsAgent: true,
      used: { ...progress.used, retries: 0, rejections: 0, sendBacks: 0 },
      cleared: { ...progress.cleared, start: false },
    },
    world,
  );
}
