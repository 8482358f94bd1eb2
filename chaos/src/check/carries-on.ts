import { isApprovalOpen, isRunFinished } from '@muster/contracts';
import { isOfKind } from '../work/terms';
import type { Rule } from './evidence';
import { wasDiskFull } from './views';

export const everythingFinishes: Rule = ({ history, state }) => {
  const lastFault = Math.max(0, ...history.faults.map(({ from, to = from }) => to));
  const firesStill = state.firings.some(({ startedAt }) => Date.parse(startedAt ?? '') > lastFault);
  // Five lost runners in a row fail a task for good. `noRunFails` looks at the count.
  const givenUp = state.runs
    .filter(({ failure }) => failure?.reason === 'runner_lost')
    .map(({ planId }) => planId);
  return [
    ...history.recoveries
      .filter(({ ms }) => ms === null)
      .map(({ after }) => `The stack never worked again after: ${after}.`),
    ...state.plans
      .filter((plan) => plan.status !== (isOfKind(plan, 'spender') ? 'cancelled' : 'completed'))
      .filter(({ id, status }) => status !== 'failed' || !givenUp.includes(id))
      .map(({ name, status }) => `${name} is ${status}.`),
    ...state.runs
      .filter(({ status }) => !isRunFinished(status))
      .map(({ id, status, waitingFor }) => `The run ${id} is ${status} (${waitingFor}).`),
    ...state.approvals
      .filter(({ status }) => isApprovalOpen(status))
      .map(({ id }) => `The request ${id} is open.`),
    ...state.firings
      .filter(({ status }) => status === 'queued' || status === 'running')
      .map(({ number, status }) => `Firing ${number} is ${status}.`),
    ...(firesStill ? [] : ['The schedule did not fire after the last fault.']),
  ];
};

/** A fault costs no attempt, unless it takes five runners in a row, or fills a runner's disk, which the run must say. */
export const noRunFails: Rule = ({ history, state }) =>
  state.runs.flatMap(({ id, kind, fence, failure, finishedAt }) => {
    if (!failure || (failure.reason === 'runner_lost' && fence >= 5)) return [];
    const blamesDisk = /no space left|out of diskspace/i.test(`${failure.message} ${failure.output}`);
    if (blamesDisk && wasDiskFull(history, Date.parse(finishedAt ?? ''), (disk) => disk !== 'servers'))
      return [];
    return `The ${kind} run ${id} ended with ${failure.reason}: ${failure.message}`;
  });

export const sleepCostsNothing: Rule = ({ ledger, state }) =>
  state.plans
    .filter((plan) => isOfKind(plan, 'witness'))
    .filter(({ name }) => ledger.filter(({ what, plan }) => what === 'start' && plan === name).length !== 1)
    .map(({ name }) => `${name} did not carry on with the same execution after the stack had slept.`);

export const outagesAreClear: Rule = ({ history }) => [
  ...history.answers.flatMap(({ during, path, status, retryAfter }) => {
    // With no gateway there is nobody to answer, so silence counts only where the gateway was left alone.
    if (status === null) return during ? `${path} got no answer during "${during}".` : [];
    if (status === 503) return retryAfter ? [] : `${path} got 503 without Retry-After.`;
    return status === 200 ? [] : `${path} got ${status}.`;
  }),
  ...history.refusals.map((message) => `A client's call failed: ${message}`),
];

/** PostgreSQL, NATS and Redis may each stop when they cannot write. */
export const noProcessDies: Rule = ({ history }) =>
  history.deaths
    .filter(
      ({ member, at }) =>
        !(/^(postgres|nats|redis)/.test(member) && wasDiskFull(history, at, (disk) => disk === 'servers')),
    )
    .map(({ cause }) => cause);

export const nothingLeftOver: Rule = ({ state }) => state.leftovers.map((thing) => `${thing} is left over.`);
