import {
  type Amounts,
  AUTO_AGENT,
  type BudgetLimits,
  headOf,
  LIMITS,
  lineOf,
  type PlanFile,
  type PlannerAnswer,
  type PlanTask,
} from '@muster/contracts';
import type { Brief } from './brief';

/** A limit must be above zero. With one of these, the plan pauses at its first call and says how to raise it. */
const LEAST: Amounts = { usd: 0.0001, tokens: 1, time: 1 };
const DESCRIPTION_LENGTH = 10_000;

export const BY_RULES =
  'No model is at hand for the planner, so rules made this plan: one task with the checks that are known, and no review.';

export function budgetLeft(limits: BudgetLimits, spent: Amounts): BudgetLimits {
  const left = (Object.keys(LEAST) as (keyof Amounts)[]).flatMap((kind) => {
    const limit = limits[kind];
    if (limit === undefined) return [];
    const steps = Math.round(1 / LEAST[kind]);
    // Sums of money carry rounding errors, which must not cost a whole step.
    const amount = Math.floor((limit - spent[kind]) * steps + 1e-6) / steps;
    return [[kind, Math.max(amount, Math.min(LEAST[kind], limit))] as const];
  });
  return Object.fromEntries(left);
}

type Content = Pick<PlannerAnswer, 'name' | 'setup' | 'verify'> & {
  tasks: (Omit<PlanTask, 'discuss'> & { discuss?: string[] })[];
};

/** What the person has set wins over what the planner proposes, and the planner can only add to a task's checks. */
export function planFrom(brief: Brief, content: Content, hasRepository: boolean): PlanFile {
  const { description, repo, base, budget, settings = {} } = brief;
  const {
    $schema: _,
    setup = hasRepository ? content.setup : undefined,
    verify = content.verify,
    ...rest
  } = settings;
  const agent = brief.agent ?? settings.defaults?.agent;
  const tasks = content.tasks.map(({ discuss = [], ...task }) => {
    const isDiscussed = discuss.length > 1;
    const named = brief.agent === undefined && task.agent !== AUTO_AGENT ? task.agent : undefined;
    const plus = (field: 'verify' | 'acceptance'): string[] | undefined => {
      const all = [...new Set([...(settings.defaults?.[field] ?? []), ...(task[field] ?? [])])];
      return all.length > 0 ? all.slice(0, LIMITS.checksPerTask) : undefined;
    };
    return {
      ...task,
      // Whoever wins a discussion does the work.
      agent: isDiscussed ? undefined : (named ?? (agent ? undefined : AUTO_AGENT)),
      discuss: isDiscussed ? { agents: discuss } : undefined,
      verify: plus('verify'),
      acceptance: plus('acceptance'),
    };
  });
  return {
    name: content.name,
    description: headOf(description, DESCRIPTION_LENGTH),
    repo,
    base,
    budget,
    setup: setup?.length ? setup : undefined,
    verify: verify?.length ? verify : undefined,
    ...rest,
    defaults: { triage: true, ...settings.defaults, agent },
    tasks,
  };
}

/** It has no acceptance criteria, because no model is at hand to review it either. */
export function contentByRules({ description, feedback }: Brief): Content {
  const prompt = [description, ...feedback].join('\n\n');
  return {
    name: lineOf(description, 60),
    tasks: [{ id: 'change', title: lineOf(description, 100), prompt }],
  };
}
