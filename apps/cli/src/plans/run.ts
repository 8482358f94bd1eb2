import type { Plan } from '@muster/contracts';
import { readConnection } from '@muster/local-stack';
import { environmentWarnings, runnerEnvironment } from '../stack/runner-environment';
import { findStack, isStackChosen } from '../support/connect';
import { count, print, printJson, say } from '../support/output';
import { ensureProject } from '../support/project';
import { arrangeAgents } from './agents-at-hand';
import { attend, type AttendFlags } from './attend';
import {
  agentsNeededFromProject,
  checkDraft,
  type Draft,
  type DraftFlags,
  draftPlan,
  readProjectState,
} from './draft';
import { unmergedEarlierBranch } from './earlier-branch';
import { previewOf } from './preview';
import { SourceFile, type SourceFlags, warn } from './source-file';
import { type StackSession, withSession } from './stack-session';
import { goOnWithUnfinished } from './unfinished';

export interface RunFlags extends SourceFlags, DraftFlags, AttendFlags {
  dryRun?: boolean;
  new?: boolean;
  slots?: number;
  port?: number;
  yes?: boolean;
}

function cautionsAbout({ plan, repository, read }: Draft, flags: RunFlags, isStackUp: boolean): string[] {
  const openPrompts = plan.tasks.filter(({ prompt, done }) => prompt && !done).length;
  return [
    repository?.isDirty &&
      'The checkout has uncommitted changes. Tasks start from its last commit and will not see them.',
    !repository &&
      read.format !== 'muster' &&
      openPrompts > 1 &&
      'Without --repo, the agents all work in this one folder.',
    isStackUp &&
      (flags.slots ?? flags.port) !== undefined &&
      'A stack is already up, so --slots and --port change nothing. Run "muster down" first, or add a runner.',
    ...(isStackUp && !isStackChosen() ? environmentWarnings(runnerEnvironment(), openPrompts > 0) : []),
  ].filter((caution) => typeof caution === 'string');
}

async function dryRun(source: SourceFile, flags: RunFlags): Promise<void> {
  // A stack is not needed, but one that answers knows the project's agents.
  const client = await findStack().catch(() => undefined);
  const draft = await draftPlan(source, flags, client);
  const {
    plan,
    read: { warnings },
  } = draft;
  await checkDraft(draft, await readProjectState(client, draft.projectId));
  warn(warnings);
  if (flags.json) return printJson(previewOf(plan, { format: draft.read.format, warnings }));
  const done = plan.tasks.filter((task) => task.done).length;
  const tasks = `${count(plan.tasks.length, 'task')}${done > 0 ? `, ${done} already finished` : ''}`;
  print(`${source.name} is a valid plan (${draft.read.format}): ${tasks}. "muster plan show" draws it.`);
}

export async function submit(
  draft: Draft,
  session: StackSession,
  flags: RunFlags,
  cautions: string[] = cautionsAbout(draft, flags, session.client !== undefined),
): Promise<Plan> {
  const { projectId } = draft;
  // A local stack that is down may hold the project's agents or its repository.
  const mayNeedProject = agentsNeededFromProject(draft).length > 0 || (flags.project && !draft.repository);
  if (mayNeedProject && (await readConnection())) await session.connect();
  const state = await readProjectState(session.client, projectId);
  await checkDraft(draft, state);
  warn([...draft.read.warnings, ...cautions]);
  const plan = await arrangeAgents(draft.plan, {
    client: session.client,
    savedAgents: state.agents,
    yes: flags.yes,
  });

  const client = await session.connect();
  const unfinished = flags.new ? undefined : await goOnWithUnfinished(client, draft);
  if (unfinished) return unfinished;
  if (!state.project) await ensureProject(client, projectId, draft.repository);
  const branch = await unmergedEarlierBranch(client, draft);
  if (branch)
    say(`Going on with the branch ${branch}, which holds this file's finished tasks and is not merged yet.`);
  return client.createPlan({ projectId, plan: { ...plan, branch: branch ?? plan.branch } });
}

export async function run(file: string, flags: RunFlags): Promise<void> {
  const source = await SourceFile.open(file, flags);
  if (flags.dryRun) return dryRun(source, flags);

  const { slots, port, yes } = flags;
  await withSession({ slots, port, yes }, async (session) => {
    const draft = await draftPlan(source, flags, session.client);
    const plan = await submit(draft, session, flags);
    // A plan that is taken up again may have been started without --write-back.
    await attend(session, plan, flags, flags.writeBack ? draft.plan.origin : plan.origin);
  });
}
