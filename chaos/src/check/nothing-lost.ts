import { isRunFinished } from '@muster/contracts';
import type { Rule } from './evidence';
import { repeated, tasksOf } from './views';

export const plansKept: Rule = ({ history, state }) => [
  ...history.plans
    .filter(({ id }) => !state.plans.some((plan) => plan.id === id))
    .map(({ name }) => `${name} was acknowledged, and is gone.`),
  ...repeated(state.plans.map(({ name }) => name)).map(
    (name) => `${name} was submitted once, and made twice.`,
  ),
];

export const resultsKept: Rule = (evidence) => {
  const tasks = new Map(tasksOf(evidence).map(({ task }) => [task.id, task]));
  return evidence.history.results
    .filter(({ taskId, runId, summary }) => {
      const task = tasks.get(taskId);
      return task?.status !== 'completed' || task.runId !== runId || task.result?.summary !== summary;
    })
    .map(({ taskId }) => `The task ${taskId} no longer has the result that a client was told.`);
};

export const approvalsKept: Rule = ({ history, state }) =>
  history.approvals
    .filter(({ id, status }) => state.approvals.find((approval) => approval.id === id)?.status !== status)
    .map(({ id, status }) => `The request ${id} was acknowledged as ${status}, and no longer is.`);

export const transcriptsKept: Rule = ({ history, state }) =>
  history.entries
    .filter(
      ({ runId, cursor, fence, text }) =>
        !state.transcripts[runId]?.some(
          (kept) => kept.cursor === cursor && kept.fence === fence && kept.text === text,
        ),
    )
    .map(({ runId, cursor }) => `Entry ${cursor} of the run ${runId} was read by a client, and is gone.`);

export const eventsKept: Rule = ({ history, state }) => {
  const ends = state.feed.flatMap((event) => (event.type === 'run.finished' ? event.data.runId : []));
  const told = new Set(ends);
  return [
    ...history.events
      .filter(({ seq, id }, index) => seq !== index + 1 || state.feed[index]?.id !== id)
      .slice(0, 1)
      .map(({ seq }) => `From event ${seq} on, the feed is not what a client was told.`),
    ...state.runs
      .filter(({ id, status }) => isRunFinished(status) && !told.has(id))
      .map(({ id }) => `The feed lacks the end of the run ${id}.`),
    ...repeated(ends).map((id) => `The feed has two ends of the run ${id}.`),
    ...state.parked.map(({ service, type, error }) => `The ${service} has parked ${type}: ${error}`),
  ];
};
