import type { MusterClient } from '@muster/client';
import {
  ACP_PROFILES,
  type ConsensusMethod,
  didYouMean,
  type Discussion,
  executorOf,
  hasErrorCode,
} from '@muster/contracts';
import { hostname } from 'node:os';
import { chosenProject, type ProjectFlags } from '../apply/chosen-project';
import { parseBudget } from '../planner/budget';
import { arrangeAgents } from '../plans/agents-at-hand';
import { readProjectState } from '../plans/draft';
import { withSession } from '../plans/stack-session';
import { canAsk } from '../support/ask';
import { CliError, EXIT } from '../support/exit';
import { STOP_SIGNALS } from '../support/following';
import { print, printJson, say } from '../support/output';
import { ensureProject } from '../support/project';
import { askLine } from '../team/approvals/ask-line';
import { printStanding } from './discussions';
import { addressOf } from './find-discussion';
import { followDiscussion } from './follow-discussion';
import { describeTerms } from './wording';

export interface DiscussFlags extends ProjectFlags {
  agents: string[];
  decide?: ConsensusMethod;
  boss?: string;
  rounds?: number;
  context?: string;
  budget?: string[];
  timeout?: string;
  detach?: boolean;
  port?: number;
  yes?: boolean;
  json?: boolean;
}

/** A coding agent needs its adapter and a login, as it does for a plan. */
async function arrangeParticipants(
  client: MusterClient,
  projectId: string,
  flags: DiscussFlags,
): Promise<void> {
  const { agents: savedAgents } = await readProjectState(client, projectId);
  const known = [...savedAgents.map(({ id }) => id), ...ACP_PROFILES];
  const named = [...new Set([...flags.agents, ...(flags.boss ? [flags.boss] : [])])];
  const unknown = named.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    const advice = didYouMean(unknown, known) || ' Add it with "muster apply FILE", or pass --project.';
    throw new CliError(`The project "${projectId}" has no agent "${unknown}".${advice}`, EXIT.badInput);
  }
  const tasks = named
    .filter((id) => savedAgents.every((saved) => saved.id !== id || executorOf(saved) === 'acp'))
    .map((agent) => ({ id: agent, prompt: 'discuss', agent }));
  if (tasks.length > 0) await arrangeAgents({ tasks }, { client, savedAgents, yes: flags.yes });
}

async function askForDecision(
  client: MusterClient,
  deadlocked: Discussion,
  signal: AbortSignal,
): Promise<Discussion> {
  say(`Deadlocked. It waits for: ${deadlocked.waitingFor}`);
  const address = addressOf(deadlocked);
  for (;;) {
    const answer = (
      await askLine("A proposal's number, your own decision, or nothing to leave it: ", signal)
    )?.trim();
    if (!answer) return client.getDiscussion(address);
    try {
      const choice = /^\d+$/.test(answer) ? { proposal: Number(answer) } : { text: answer };
      return await client.decideDiscussion({ ...address, ...choice });
    } catch (error) {
      if (!hasErrorCode(error, 'invalid_input', 'invalid_state')) throw error;
      say(error.message);
      if (error.code === 'invalid_state') return client.getDiscussion(address);
    }
  }
}

/** Ctrl-C cancels the discussion while agents are at work on it. */
async function seeThrough(client: MusterClient, started: Discussion, json = false): Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort());
  if (!json) print(describeTerms(started));
  let ended = await followDiscussion(client, started, { shown: json ? undefined : 0, signal }).catch(
    (error: unknown) => {
      if (!signal.aborted) throw error;
      return client.cancelDiscussion(addressOf(started));
    },
  );
  if (ended.status === 'deadlocked' && !json && canAsk()) ended = await askForDecision(client, ended, signal);
  printStanding(ended, json);
  if (ended.status !== 'decided') process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
}

export async function discuss(topic: string, flags: DiscussFlags): Promise<void> {
  const { agents, decide, boss, rounds, context, timeout, json } = flags;
  const budget = parseBudget(flags.budget);
  const { projectId, repository } = await chosenProject(flags);
  await withSession({ port: flags.port, yes: flags.yes }, async (session) => {
    const client = await session.connect();
    await arrangeParticipants(client, projectId, flags);
    await ensureProject(client, projectId, repository);
    const discussion = await client.createDiscussion({
      ...{ projectId, topic, agents, decide, boss, rounds, context, timeout },
      repo: repository?.url,
      budget,
      origin: { hostname: hostname(), directory: process.cwd() },
    });
    if (!flags.detach) return seeThrough(client, discussion, json);
    await session.keepUp();
    if (json) printJson(discussion);
    else print(discussion.id);
  });
}
