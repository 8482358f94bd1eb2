import {
  type AgentDefinition,
  AUTO_AGENT,
  fenced,
  headOf,
  judgeIdOf,
  JUDGES,
  plannerAnswerSchema,
  questionFor,
  type Work,
} from '@muster/contracts';
import type { DefinedAgent } from '../judges/judges.repository';
import type { Brief } from './brief';

const MAX_AGENTS_TOLD = 50;

const HOW_TO_PLAN = `## How to plan

- Read first: the README, the build and CI files, and the code that the change touches. Plan only what is asked.
- Use as few tasks as the change needs. One is right for a small change. Each should be a session's work for one agent, with its tests.
- Tasks with no dependency between them run at the same time, so they must not touch the same files. Where two would, join them or make one depend on the other. Put what several need, such as a type or a schema, in a task before them.
- An agent sees its own prompt and what the tasks before it report, and nothing of this conversation. So name the files, the interfaces that tasks share, the conventions to follow, and what to leave alone.
- "verify" holds commands that this repository really has, run from its root. Prefer ones that are quick and would fail without the task's work. They must pass without any later task. Leave the list empty rather than invent one. They must not deploy, publish or change anything outside the checkout.
- "acceptance" holds statements that a reviewer can confirm from the diff and that the checks cannot.
- Add no task that only reads, reviews, runs the checks, commits or merges. Muster does those.
- Nobody can be asked. Where the request is unclear, take the likeliest reading and say so in "notes".`;

function takesTasks({ id, definition, stopped }: DefinedAgent): boolean {
  const isJudge = JUDGES.some((judge) => judgeIdOf(judge) === id);
  return !isJudge && !stopped && definition.visibility !== 'internal' && !definition.ephemeral;
}

function portraitOf(
  id: string,
  { role, description, scope, capabilities, homeFolder }: AgentDefinition,
): string {
  return JSON.stringify({
    id,
    role,
    description: description && headOf(description, 500),
    scope,
    capabilities,
    homeFolder,
  });
}

function aboutAgents(catalogue: DefinedAgent[]): string {
  if (catalogue.length === 0) return `## Agents\n\nGive every task the agent "${AUTO_AGENT}".`;
  return [
    '## Agents',
    `Name one only if the task is plainly its own. Otherwise give "${AUTO_AGENT}", and one is chosen when the task starts.`,
    'Use "discuss" only for a hard choice of design that concerns the work of several of them. It costs a run for each agent and round.',
    fenced(catalogue.map(({ id, definition }) => portraitOf(id, definition)).join('\n')),
  ].join('\n\n');
}

function aboutSettings({ settings: { setup, verify, defaults } = {} }: Brief): string | undefined {
  if (!(setup ?? verify ?? defaults?.verify)) return undefined;
  const known = { setup, checksOfEveryTask: defaults?.verify, checksAtTheEnd: verify };
  return `## Already set\n\nThese are in the plan whatever you answer, so do not repeat them.\n\n${fenced(JSON.stringify(known))}`;
}

function aboutRevision({ feedback }: Brief, earlierPlan: string | undefined): string[] {
  if (feedback.length === 0) return [];
  return [
    ...(earlierPlan ? ['## The plan so far', fenced(earlierPlan)] : []),
    '## What to change in it',
    'Give the whole plan again, and keep what is not objected to. The last of these requests is new, and wins.',
    ...feedback.map(fenced),
  ];
}

/** `lender` is the agent whose model the planner borrows. Null is the runner's own coding agent. */
export function planningWork(
  brief: Brief,
  agents: DefinedAgent[],
  earlierPlan?: string,
  lender: string | null | undefined = brief.agent ?? brief.settings?.defaults?.agent,
): Work {
  const catalogue = brief.agent ? [] : agents.filter(takesTasks).slice(0, MAX_AGENTS_TOLD);
  const prompt = [
    'Turn this change into a plan: a graph of tasks that coding agents will carry out on the files in your working directory.',
    '## The change',
    fenced(brief.description),
    HOW_TO_PLAN,
    aboutAgents(catalogue),
    aboutSettings(brief),
    ...aboutRevision(brief, earlierPlan),
  ];
  const answer = plannerAnswerSchema([...new Set([AUTO_AGENT, ...catalogue.map(({ id }) => id)])]);
  return {
    kind: 'prompt',
    prompt: prompt.filter(Boolean).join('\n\n'),
    question: questionFor(answer, { judge: 'planner', like: lender === AUTO_AGENT ? undefined : lender }),
  };
}
