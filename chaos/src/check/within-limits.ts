import type { FeedEvent, Run } from '@muster/contracts';
import { SLOTS } from '../rig/layout';
import { BUDGET_TOKENS, isOfKind, WORKER_LIMIT } from '../work/terms';
import type { Rule } from './evidence';

/** A time for which a run held a place on a runner. */
interface Stint {
  run: Run;
  runnerId: string;
  from: string;
  to: string;
}

type RunEvent = Extract<FeedEvent, { type: `run.${'started' | 'waiting' | 'requeued' | 'finished'}` }>;

function isRunEvent(event: FeedEvent): event is RunEvent {
  return ['run.started', 'run.waiting', 'run.requeued', 'run.finished'].includes(event.type);
}

function stintsOf(runs: Run[], feed: FeedEvent[]): Stint[] {
  const events = feed.filter(isRunEvent).sort((a, b) => a.data.version - b.data.version);
  return runs.flatMap((run) => {
    const own = events.filter(({ data }) => data.runId === run.id);
    return own.flatMap((event, index) => {
      const to = own[index + 1]?.at;
      return event.type === 'run.started' && to
        ? { run, runnerId: event.data.runnerId, from: event.at, to }
        : [];
    });
  });
}

function overLimit(stints: Stint[], limit: number, what: string): string[] {
  return stints
    .map(({ from: at }) => ({ at, count: stints.filter(({ from, to }) => from <= at && at < to).length }))
    .filter(({ count }) => count > limit)
    .map(({ at, count }) => `At ${at} there were ${count} ${what}, and the limit is ${limit}.`);
}

export const workersWithinLimit: Rule = ({ state }) => {
  const stints = stintsOf(state.runs, state.feed).filter(
    ({ run }) => run.kind !== 'branch' && run.kind !== 'merge',
  );
  const runnerIds = [...new Set(stints.map(({ runnerId }) => runnerId))];
  return [
    ...overLimit(
      stints.filter(({ run }) => run.kind === 'prompt'),
      WORKER_LIMIT,
      'agents at work',
    ),
    ...runnerIds.flatMap((id) =>
      overLimit(
        stints.filter(({ runnerId }) => runnerId === id),
        SLOTS,
        `runs on ${id}`,
      ),
    ),
  ];
};

export const spendWithinBudget: Rule = ({ ledger, state }) =>
  state.plans
    .filter((plan) => isOfKind(plan, 'spender'))
    .flatMap(({ id, name }) => {
      const answers = ledger.filter(({ what, plan }) => what === 'answer' && plan === name);
      const served = answers.reduce((sum, { value }) => sum + Number(value), 0);
      const counted = state.budgets.find((budget) => budget.id === id)?.spent.tokens ?? 0;
      if (served > BUDGET_TOKENS) return `${name} used ${served} tokens of a budget of ${BUDGET_TOKENS}.`;
      return served > counted ? `${name} used ${served} tokens, and its budget counts ${counted}.` : [];
    });
