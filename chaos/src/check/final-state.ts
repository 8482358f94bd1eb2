import { allItems, type MusterClient } from '@muster/client';
import { type FeedEvent, isRunFinished, type Run } from '@muster/contracts';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RUNNERS } from '../rig/layout';
import { allPids, readProc } from '../rig/processes';
import type { Rig } from '../rig/rig';
import { PATIENCE_MS, until } from '../until';
import type { Repository } from '../work/repository';
import { PROJECT, SCHEDULE } from '../work/terms';
import type { FinalState } from './evidence';

const limit = 200;
const SETTLING = { withinMs: PATIENCE_MS / 2, everyMs: 500 };

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function leftoversIn({ sandbox }: Rig): string[] {
  const processes = allPids().filter((pid) => {
    const environment = readProc(pid, 'environ');
    return environment.includes('MUSTER_RUN_ID=') && environment.includes(sandbox.root);
  });
  const worktrees = RUNNERS.flatMap((runner) => entriesOf(join(sandbox.root, runner, 'runners')))
    .flatMap((state) => [state, ...entriesOf(state)])
    .flatMap((folder) => entriesOf(join(folder, 'worktrees')));
  return [
    ...processes.map((pid) => `The process "${readProc(pid, 'cmdline').replaceAll('\0', ' ')}"`),
    ...worktrees.map((path) => `The worktree ${path}`),
  ];
}

/** Reads the feed from its start, until it has told of the end of each run and has come as far as `seen`. */
async function readFeed(client: MusterClient, runs: Run[], seen: number): Promise<FeedEvent[]> {
  const untold = new Set(runs.filter(({ status }) => isRunFinished(status)).map(({ id }) => id));
  const feed: FeedEvent[] = [];
  for await (const event of client.events({ after: 0 }, { signal: AbortSignal.timeout(SETTLING.withinMs) })) {
    feed.push(event);
    if (event.type === 'run.finished') untold.delete(event.data.runId);
    if (untold.size === 0 && event.seq >= seen) break;
  }
  return feed;
}

/** Gives the stack time to come to rest, and reads all that it then holds. */
export async function readFinalState(
  rig: Rig,
  client: MusterClient,
  repository: Repository,
  eventsSeen: number,
): Promise<FinalState> {
  const readRuns = (): Promise<Run[]> => allItems((cursor) => client.searchRuns({ cursor, limit }));
  const readFirings = (): Promise<FinalState['firings']> =>
    allItems((cursor) => client.listFirings({ projectId: PROJECT, scheduleId: SCHEDULE.id, cursor, limit }));
  await until(
    async () =>
      (await readFirings()).every(({ status }) => status !== 'queued' && status !== 'running') &&
      (await readRuns()).every(({ status }) => isRunFinished(status)) &&
      leftoversIn(rig).length === 0,
    SETTLING,
  );

  const runs = await readRuns();
  const state: FinalState = {
    plans: [],
    runs,
    transcripts: {},
    commits: {},
    approvals: await allItems((cursor) => client.searchApprovals({ status: 'all', cursor, limit })),
    budgets: await allItems((cursor) => client.listBudgets({ cursor, limit })),
    firings: await readFirings(),
    feed: await readFeed(client, runs, eventsSeen),
    parked: (await client.listParkedMessages()).items,
    leftovers: leftoversIn(rig),
  };
  for (const { projectId, id, branch } of await allItems((cursor) => client.searchPlans({ cursor, limit }))) {
    state.plans.push(await client.getPlan({ projectId, planId: id }));
    if (branch) state.commits[id] = await repository.commitsOn(branch);
  }
  for (const { projectId, id: runId, kind } of runs) {
    if (kind !== 'command' && kind !== 'prompt') continue;
    state.transcripts[runId] = await allItems((cursor) =>
      client.getTranscript({ projectId, runId, cursor, limit }),
    );
  }
  return state;
}
