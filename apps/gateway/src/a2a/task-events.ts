import type { StreamResponse } from '@a2a-js/sdk';
import { isRunFinished } from '@muster/contracts';
import type { TaskRecord } from './a2a-tasks.repository';
import type { AgentRuns } from './agent-runs';
import { type Answer, artifactOf, statusOf, taskOf } from './task-view';

/** The task, then its changes. All that the agent says is appended to one artifact, which its answer then replaces. */
export async function* taskEvents(
  runs: AgentRuns,
  record: TaskRecord,
  signal: AbortSignal,
  historyLength?: number,
): AsyncGenerator<StreamResponse, void, undefined> {
  const about = { taskId: record.runId, contextId: record.contextId, metadata: undefined };
  const artifactEvent = (answer: Answer, append: boolean, lastChunk: boolean): StreamResponse => ({
    payload: {
      $case: 'artifactUpdate',
      value: { ...about, artifact: artifactOf(answer), append, lastChunk },
    },
  });

  let run = await runs.read(record);
  yield { payload: { $case: 'task', value: taskOf(record, run, await runs.answerOf(run), historyLength) } };
  if (isRunFinished(run.status)) return;

  let told = JSON.stringify(statusOf(record, run));
  let hasSpoken = false;
  for await (const step of runs.follow(record, signal)) {
    run = step.run;
    const status = statusOf(record, run);
    if (!isRunFinished(run.status) && JSON.stringify(status) !== told) {
      told = JSON.stringify(status);
      yield { payload: { $case: 'statusUpdate', value: { ...about, status } } };
    }
    if (step.said) yield artifactEvent(runs.inOutputMode(step.said), hasSpoken, false);
    hasSpoken ||= step.said !== '';
  }
  if (!isRunFinished(run.status)) return;

  const answer = await runs.answerOf(run);
  if (answer) yield artifactEvent(answer, false, true);
  yield { payload: { $case: 'statusUpdate', value: { ...about, status: statusOf(record, run) } } };
}
