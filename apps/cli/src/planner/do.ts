import { DEFAULT_DRAFT_BUDGET, type Plan } from '@muster/contracts';
import { inspectRepository } from '@muster/git';
import { readConnection } from '@muster/local-stack';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { arrangePlanner } from '../plans/agents-at-hand';
import { attend } from '../plans/attend';
import { checkAgentFlag, checkFlags, readProjectState } from '../plans/draft';
import { type RunFlags, submit } from '../plans/run';
import { warn } from '../plans/source-file';
import { type StackSession, withSession } from '../plans/stack-session';
import { canAsk } from '../support/ask';
import { CliError, EXIT } from '../support/exit';
import { printJson, say } from '../support/output';
import { ensureProject, projectIdFor } from '../support/project';
import { awaitDraft, type ReadyDraft } from './await-draft';
import { describeBudget, parseBudget } from './budget';
import { readDescription } from './description';
import { Proposal } from './proposal';
import { Review } from './review';
import { settingsFor } from './settings';

export interface DoFlags extends Omit<RunFlags, 'tag' | 'until' | 'writeBack' | 'new'> {
  file?: string;
  budget?: string[];
  save?: string;
}

/** Planning costs, so what would keep its result from being used is found first. */
function checkUse({ yes, save, dryRun }: DoFlags): void {
  const fault = [
    !yes &&
      save === undefined &&
      !dryRun &&
      !canAsk() &&
      'There is no terminal on which to ask. Pass --yes to run the plan unseen, or --save FILE or --dry-run to only draft it.',
    save?.trim() === '' && '--save needs the name of a file.',
    save && existsSync(save) && `--save: ${save} exists already. Name a new file.`,
    save && !existsSync(dirname(save)) && `--save: there is no folder ${dirname(save)}.`,
  ].find(Boolean);
  if (fault) throw new CliError(fault, EXIT.badInput);
}

async function draftChange(description: string, session: StackSession, flags: DoFlags): Promise<ReadyDraft> {
  const { agent, yes } = flags;
  const budget = parseBudget(flags.budget);
  const repository = flags.repo ? await inspectRepository(flags.repo, process.cwd()) : undefined;
  const projectId = projectIdFor(flags.project, repository);
  // A local stack that is down may hold the project's agents or its repository.
  if (await readConnection()) await session.connect();
  const { project, agents } = await readProjectState(session.client, projectId);
  const worksHere = !repository && !project?.gitConfig;
  const settings = await settingsFor(repository, worksHere, flags.verify);
  checkAgentFlag(agent, [...agents.map(({ id }) => id), ...Object.keys(settings.agents ?? {})]);
  await arrangePlanner(settings, agent, { client: session.client, savedAgents: agents, yes });
  if (repository?.isDirty)
    warn(['The checkout has uncommitted changes, which the planner and the tasks will not see.']);
  if (worksHere) warn(['Without --repo, the agents all work in this one folder, and change your files.']);

  const client = await session.connect();
  if (!project) await ensureProject(client, projectId, repository);
  say(`Budget for planning and work together: ${describeBudget({ ...DEFAULT_DRAFT_BUDGET, ...budget })}.`);
  const origin = { hostname: hostname(), directory: process.cwd() };
  const request = { projectId, description, repo: repository?.url, budget, agent, settings, origin };
  return awaitDraft(client, await client.createDraft(request));
}

/** Gives the plan if one was started. */
async function decide(review: Review, session: StackSession, flags: DoFlags): Promise<Plan | undefined> {
  const { yes, save, dryRun } = flags;
  const isDecided = yes || dryRun || save !== undefined;
  const decision = await (isDecided ? review.show() : review.ask());
  const { proposal } = review;
  if (save) proposal.saveAs(save);
  const runs = typeof decision === 'object' && !dryRun && (yes || !save);
  // What there was to warn of was said before the planning.
  const plan = runs ? await submit(decision, session, { yes, new: true }, []) : undefined;
  if (!plan && flags.json) printJson(proposal.draft);
  if (decision === 'dropped') say('Nothing was started.');
  if ((dryRun && !save) || (decision === 'dropped' && proposal.edited)) proposal.sayWhereKept();
  else proposal.remove();
  return plan;
}

export async function doChange(words: string[], flags: DoFlags): Promise<void> {
  checkFlags(flags);
  const description = await readDescription(words, flags.file);
  checkUse(flags);

  const { slots, port, yes } = flags;
  await withSession({ slots, port, yes }, async (session) => {
    const proposal = new Proposal(await draftChange(description, session, flags));
    const review = new Review(
      await session.connect(),
      proposal,
      flags.json ? process.stderr : process.stdout,
    );
    const plan = await decide(review, session, flags).catch((error: unknown) => {
      review.proposal.sayWhereKept();
      throw error;
    });
    if (plan) await attend(session, plan, { ...flags, leavesAtBudget: !canAsk() });
  });
}
