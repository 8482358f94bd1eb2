import type { MusterClient } from '@muster/client';
import {
  type InputOf,
  type MissedPolicy,
  type Operations,
  type OverlapPolicy,
  parseInput,
  type ScheduledTask,
  newScheduleSchema,
  slugify,
  slugSchema,
} from '@muster/contracts';
import { hostname } from 'node:os';
import { chosenProject } from '../apply/chosen-project';
import { checkDraft, type Draft, draftPlan, readProjectState } from '../plans/draft';
import { SourceFile, warn } from '../plans/source-file';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { shortId } from '../support/find';
import { print, printJson, say } from '../support/output';
import { ensureProject } from '../support/project';
import { projectFlag, type ProjectScope, withProject } from '../team/in-project';
import { printSchedule } from './show';
import { localTimezone } from './words';

export interface ScheduleFlags extends ProjectScope {
  name?: string;
  cron?: string;
  timezone?: string;
  command?: string;
  prompt?: string;
  plan?: string;
  agent?: string;
  overlap?: OverlapPolicy;
  missed?: MissedPolicy;
  pauseAfter?: number;
  timeout?: string;
  tags?: string[];
  env?: string[];
  paused?: boolean;
}

type Fields = Omit<InputOf<Operations['createSchedule']>, 'projectId' | 'cron'>;

function variableOf(assignment: string): [string, string] {
  const at = assignment.indexOf('=');
  if (at < 1) throw new CliError('--env: Write it as NAME=value.', EXIT.badInput);
  return [assignment.slice(0, at), assignment.slice(at + 1)];
}

function fieldsOf(flags: ScheduleFlags): Fields {
  const { name, timezone, command, prompt, overlap, missed, timeout, tags } = flags;
  const env = flags.env && Object.fromEntries(flags.env.map(variableOf));
  const renamed = { agentId: flags.agent, pauseAfterFailures: flags.pauseAfter };
  return { name, timezone, command, prompt, overlap, missed, timeout, tags, env, ...renamed };
}

/** Reads a plan file as `muster run` does, with its faults at their lines. */
async function readPlanFile(
  client: MusterClient,
  { plan, repo, project, agent }: ScheduleFlags,
): Promise<Draft | undefined> {
  if (plan === undefined) return undefined;
  const draft = await draftPlan(await SourceFile.open(plan, {}), { repo, project, agent }, client);
  warn(draft.read.warnings);
  await checkDraft(draft, await readProjectState(client, draft.projectId));
  return draft;
}

function report(schedule: ScheduledTask, { json }: ProjectScope): void {
  (json ? printJson : printSchedule)(schedule);
}

export async function add(name: string, flags: ScheduleFlags & { cron: string }): Promise<void> {
  const { cron, timezone = localTimezone(), paused } = flags;
  if ((flags.command ?? flags.prompt ?? flags.plan) === undefined)
    throw new CliError('Say what it starts, with --command, --prompt or --plan.', EXIT.badInput);
  const id = slugSchema.safeParse(name).success ? name : slugify(name, 'schedule');
  const origin = { hostname: hostname(), directory: process.cwd() };
  const fields = parseInput(newScheduleSchema, {
    ...fieldsOf(flags),
    id,
    name,
    cron,
    timezone,
    origin,
    enabled: !paused,
  });
  const chosen = await chosenProject(flags);

  await withStack(async (client, isTemporary) => {
    // Before the project is made, so that a refusal leaves nothing behind.
    await client.previewSchedule({ cron, timezone, count: 1 });
    const draft = await readPlanFile(client, flags);
    const { projectId, repository } = draft ?? chosen;
    await ensureProject(client, projectId, repository);
    report(await client.createSchedule({ ...fields, projectId, plan: draft?.plan }), flags);
    if (projectId !== 'default') say(`See it with "muster schedules${projectFlag(projectId)}".`);
    if (isTemporary)
      say('It fires only while Muster is up. Run "muster up --detach", or "muster up --at-boot".');
  });
}

export function set(scheduleId: string, flags: ScheduleFlags): Promise<void> {
  const fields = { ...fieldsOf(flags), cron: flags.cron };
  if (flags.plan === undefined && Object.values(fields).every((value) => value === undefined))
    throw new CliError('Say what to change. "muster schedules set --help" lists the options.', EXIT.badInput);
  return withProject(flags, async (client, projectId) => {
    const plan = (await readPlanFile(client, { ...flags, project: projectId }))?.plan;
    report(await client.updateSchedule({ ...fields, projectId, scheduleId, plan }), flags);
  });
}

function enable(enabled: boolean): (scheduleId: string, flags: ProjectScope) => Promise<void> {
  return (scheduleId, flags) =>
    withProject(flags, async (client, projectId) =>
      report(await client.updateSchedule({ projectId, scheduleId, enabled }), flags),
    );
}
export const pause = enable(false);
export const resume = enable(true);

export function run(scheduleId: string, flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    const firing = await client.runSchedule({ projectId, scheduleId });
    if (flags.json) printJson(firing);
    else if (firing.runId) print(`Started. Follow it with "muster logs -f ${shortId(firing.runId)}".`);
    else if (firing.planId) print(`Started. Follow it with "muster watch ${shortId(firing.planId)}".`);
    else print('Queued behind the run that is still going.');
  });
}

export function remove(scheduleId: string, flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    await client.removeSchedule({ projectId, scheduleId });
    if (flags.json) printJson({ projectId, removed: scheduleId });
    else print(`Removed the schedule ${scheduleId}.`);
  });
}
