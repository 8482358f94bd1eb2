import type { MusterClient } from '@muster/client';
import { allItems, isFinished, LIMITS, type Plan, type Run, type Task } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { withStack } from '../support/connect';
import { addressOf, findPlan, findTask, lookUpPlan, lookUpRun } from '../support/find';
import { OUTAGE_PATIENCE_MS } from '../support/following';
import { say } from '../support/output';
import { withoutProtocolSpelling } from './find-run';
import { subAgentsOf } from './run-tree';
import { JsonPrinter, TextPrinter, type TranscriptPrinter } from './transcript-printer';

const NEXT_RUN_MS = 300;
const OUTAGE_PATIENCE = { retryForMs: OUTAGE_PATIENCE_MS };

export interface LogsFlags {
  follow?: boolean;
  subAgents?: boolean;
  json?: boolean;
}

type Subject = { run: Run } | { plan: Plan; task?: Task };

async function findSubject(
  client: MusterClient,
  id: string | undefined,
  taskKey: string | undefined,
): Promise<Subject> {
  if (id !== undefined && taskKey === undefined && !(await lookUpPlan(client, id))) {
    const run = await lookUpRun(client, withoutProtocolSpelling(id));
    if (run) return { run };
    const latest = await findPlan(client, undefined);
    return { plan: latest, task: findTask(latest, id) };
  }
  const plan = await findPlan(client, id);
  return { plan, task: taskKey === undefined ? undefined : findTask(plan, taskKey) };
}

async function printRun(
  client: MusterClient,
  run: Run,
  printer: TranscriptPrinter,
  flags: LogsFlags,
): Promise<void> {
  const { follow } = flags;
  const address = { projectId: run.projectId, runId: run.id };
  for await (const entry of client.transcript({ ...address, follow }, OUTAGE_PATIENCE))
    await printer.entry(entry, run);
  await printer.outcome(run.finishedAt ? run : await client.getRun(address));
  for (const subAgent of await subAgentsOf(client, run)) {
    if (flags.subAgents) {
      await printer.heading(subAgent);
      await printRun(client, subAgent, printer, flags);
    } else {
      await printer.mention(subAgent);
    }
  }
}

/** Whether no further run will come: the task or its plan is finished. */
async function isOver(client: MusterClient, plan: Plan, task: Task | undefined): Promise<boolean> {
  const { items } = await client.searchPlans({ idPrefix: plan.id }, OUTAGE_PATIENCE);
  if (items.every(({ status }) => isFinished(status))) return true;
  return (
    task !== undefined &&
    isFinished((await client.getTask({ projectId: plan.projectId, taskId: task.id })).status)
  );
}

/** One run after another, oldest first. When following, a run that has not started does not hold up the others. */
async function printRuns(
  client: MusterClient,
  { plan, task }: { plan: Plan; task?: Task },
  printer: TranscriptPrinter,
  flags: LogsFlags,
): Promise<void> {
  const printed = new Set<string>();
  const filter = { ...addressOf(plan), taskId: task?.id, limit: LIMITS.pageSize };
  for (let isLastLook = false; !isLastLook;) {
    isLastLook = !flags.follow || (await isOver(client, plan, task));
    const runs = await allItems((cursor) => client.listRuns({ ...filter, cursor }, OUTAGE_PATIENCE));
    const fresh = runs
      .reverse()
      .filter(({ id, status }) => !printed.has(id) && (isLastLook || status !== 'pending'));
    for (const run of fresh) {
      printed.add(run.id);
      if (run.kind === 'branch' && run.status === 'completed') continue;
      await printer.heading(run);
      await printRun(client, run, printer, flags);
    }
    if (fresh.length === 0 && !isLastLook) await sleep(NEXT_RUN_MS);
  }
  if (printed.size === 0)
    say(`${task ? `"${task.key}"` : 'The plan'} has not run. ${task?.waitingFor ?? ''}`.trimEnd());
}

export function logs(id: string | undefined, taskKey: string | undefined, flags: LogsFlags): Promise<void> {
  return withStack(async (client, isTemporary) => {
    const subject = await findSubject(client, id, taskKey);
    const printer = flags.json ? new JsonPrinter() : new TextPrinter();
    // A stack that is up only for this command has no runner, so nothing more will come.
    const follow = flags.follow === true && !isTemporary;
    await ('run' in subject
      ? printRun(client, subject.run, printer, { ...flags, follow })
      : printRuns(client, subject, printer, { ...flags, follow }));
    await printer.end();
  });
}
