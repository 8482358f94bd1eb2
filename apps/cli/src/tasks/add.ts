import type { NewTask } from '@muster/contracts';
import { hostname } from 'node:os';
import { chosenProject, type ProjectFlags } from '../apply/chosen-project';
import { withStack } from '../support/connect';
import { ensureProject } from '../support/project';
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
    > {
  assignee?: string;
  context?: string;
  file?: string[];
  parent?: string;
  priority?: string;
  timeout?: string;
}

export async function add(title: string, flags: AddFlags): Promise<void> {
  const { project, repo, plan, json, assignee, context, file, parent: parentName, ...fields } = flags;
  const chosen = await chosenProject(flags);
  await withStack(async (client, isTemporary) => {
    const scope = await scopeOf(client, { plan, project: repo === undefined ? project : chosen.projectId });
    const parent = parentName === undefined ? undefined : await findTask(client, parentName, scope);
    const projectId = parent?.projectId ?? scope.projectId ?? chosen.projectId;
    if (!parent && !scope.planId) await ensureProject(client, projectId, chosen.repository);
    const task = await client.createTask({
      ...fields,
      projectId,
      title,
      planId: scope.planId,
      parentTaskId: parent?.id,
      assignedTo: assignee,
      context: { relevantFiles: file, additionalContext: context },
      origin: { hostname: hostname(), directory: process.cwd() },
    });
    report(task, json, isTemporary);
  });
}
