import type { NewTask, ProjectFile } from '@muster/contracts';
import { readProjectFile } from '@muster/plans';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { chosenProject, type ProjectFlags } from '../apply/chosen-project';
import { readBytes } from '../plans/source-file';
import { withStack } from '../support/connect';
import { ensureProject } from '../support/project';
import { FileError } from '../support/report-error';
import { findTask, scopeOf, type TaskFlags } from './find-task';
import { report } from './words';

export interface AddFlags
  extends
    TaskFlags,
    ProjectFlags,
    Pick<
      NewTask,
      | 'command'
      | 'prompt'
      | 'key'
      | 'description'
      | 'verify'
      | 'dependsOn'
      | 'urgency'
      | 'approval'
      | 'retries'
      | 'scope'
      | 'capabilities'
      | 'acceptance'
      | 'reviews'
      | 'triage'
    > {
  assignee?: string;
  context?: string;
  discuss?: string[];
  file?: string[];
  parent?: string;
  priority?: string;
  timeout?: string;
}

/** What the folder's `muster.yaml` says a worktree needs. */
async function readPreparation(folder: string): Promise<Pick<ProjectFile, 'setup' | 'copy'>> {
  const path = join(folder, 'muster.yaml');
  if (!existsSync(path)) return {};
  const read = readProjectFile(await readBytes(path));
  if (!read.ok) throw new FileError(path, read.faults);
  return { setup: read.projectFile.setup, copy: read.projectFile.copy };
}

export async function add(title: string, flags: AddFlags): Promise<void> {
  const {
    project,
    repo,
    plan,
    json,
    assignee,
    context,
    discuss,
    file,
    parent: parentName,
    ...fields
  } = flags;
  const chosen = await chosenProject(flags);
  const root = chosen.repository?.root;
  const preparation =
    root && plan === undefined && parentName === undefined ? await readPreparation(root) : {};
  await withStack(async (client, isTemporary) => {
    const scope = await scopeOf(client, { plan, project: repo === undefined ? project : chosen.projectId });
    const parent = parentName === undefined ? undefined : await findTask(client, parentName, scope);
    const projectId = parent?.projectId ?? scope.projectId ?? chosen.projectId;
    if (!parent && !scope.planId) await ensureProject(client, projectId, chosen.repository);
    const task = await client.createTask({
      ...fields,
      ...preparation,
      projectId,
      title,
      planId: scope.planId,
      parentTaskId: parent?.id,
      assignedTo: assignee,
      discuss: discuss && { agents: discuss },
      context: { relevantFiles: file, additionalContext: context },
      origin: { hostname: hostname(), directory: process.cwd() },
    });
    report(task, json, isTemporary);
  });
}
