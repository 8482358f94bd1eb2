import type { Failure, Stage } from '@muster/contracts';
import { noted } from './decisions';
import { backOffSeconds, remedyFor } from './failure-policy';
import type { Feedback, Progress } from './progress';
import {
  after,
  askApproval,
  finish,
  only,
  proceed,
  releaseWorkspace,
  startStage,
  statusWhileQueued,
  type Step,
  type Surroundings,
} from './steps';

export function feedbackOn({ result }: Progress, stage: Stage, failure: Failure): Feedback {
  const { commit, baseCommit } = result ?? {};
  return { stage, failure, ...(commit !== baseCommit && { commit }) };
}

/** Ends an attempt, or a try at one of its stages, and goes on as the policy says. */
export function failStage(before: Progress, feedback: Feedback, world: Surroundings): Step {
  const { used } = before;
  const { failure } = feedback;
  const wanted = remedyFor(feedback, used, world.rules);
  if (wanted === 'repeat-stage') return repeatStage(before, failure, world);

  // Another attempt would start over, without what the person did.
  const remedy = before.work === 'done-by-hand' ? 'give-up' : wanted;
  const runId = before.stageRunId ?? undefined;
  const decision = { kind: 'failure', outcome: remedy, reason: failure.message, by: 'rules', runId } as const;
  const recorded = remedy === 'rework' ? before : noted(before, decision, world.now);
  const progress: Progress = { ...recorded, feedback, error: failure.message, work: 'open' };
  if (remedy === 'give-up') return finish(progress, 'failed', world);
  return after(releaseWorkspace(progress), goOn({ ...progress, stage: null }, feedback, remedy, world));
}

function goOn(
  progress: Progress,
  feedback: Feedback,
  remedy: 'send-back' | 'rework' | 'repair' | 'retry' | 'triage' | 'escalate',
  world: Surroundings,
): Step {
  const { used } = progress;
  const { failure } = feedback;
  const counted = (name: keyof Progress['used']): Progress => ({
    ...progress,
    used: { ...used, repeats: 0, [name]: (used[name] ?? 0) + 1 },
  });
  switch (remedy) {
    case 'send-back':
      // It keeps its turn, so nothing can land under it a second time.
      return proceed(counted('sendBacks'), world);
    case 'rework':
      return proceed(
        { ...counted('rejections'), turn: null, feedback: { ...feedback, keepsWork: true } },
        world,
      );
    case 'repair':
      return after(
        [{ type: 'add-repair', failure }],
        only({ ...counted('repairs'), status: 'blocked', waitingFor: null }),
      );
    case 'retry':
      return wait(
        { ...counted('retries'), status: statusWhileQueued(progress), turn: null },
        used.retries,
        failure,
        world,
      );
    case 'triage':
      return startStage({ ...counted('triages'), turn: null }, 'triage', world);
    case 'escalate':
      return askApproval(progress, 'continue_task', world);
  }
}

export function repeatStage(progress: Progress, failure: Failure, world: Surroundings): Step {
  const { used } = progress;
  return wait({ ...progress, used: { ...used, repeats: used.repeats + 1 } }, used.repeats, failure, world);
}

function wait(progress: Progress, timesSoFar: number, failure: Failure, world: Surroundings): Step {
  const timerId = world.newId();
  const seconds = backOffSeconds(timesSoFar);
  return {
    progress: {
      ...progress,
      awaitedTimerId: timerId,
      waitingFor: `Trying again in ${seconds} s: ${failure.message}`,
    },
    effects: [{ type: 'set-timer', timerId, seconds }],
  };
}
