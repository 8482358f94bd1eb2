import type { MusterClient } from '@muster/client';
import { allItems, hasErrorCode, LIMITS, type Project } from '@muster/contracts';
import { chosenProject, type ProjectFlags } from '../apply/chosen-project';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { ensureProject } from '../support/project';

export interface ProjectScope extends ProjectFlags {
  json?: boolean;
}

type Action<T> = (client: MusterClient, projectId: string) => Promise<T>;

export function allProjects(client: MusterClient): Promise<Project[]> {
  return allItems((cursor) => client.listProjects({ cursor, limit: LIMITS.pageSize }));
}

/** Acts in the project that the flags name. If they name none and "default" is missing, says which there are. */
export async function withProject<T>(flags: ProjectFlags, action: Action<T>): Promise<T> {
  const { projectId } = await chosenProject(flags);
  return withStack(async (client) => {
    try {
      return await action(client, projectId);
    } catch (error) {
      if (!hasErrorCode(error, 'not_found')) throw error;
      const ids = (await allProjects(client)).map(({ id }) => id);
      if (ids.includes(projectId)) throw error;
      const advice =
        ids.length > 0
          ? `Choose one with --project: ${ids.slice(0, 10).join(', ')}${ids.length > 10 ? ', …' : '.'}`
          : `Create it with "muster projects create ${projectId}".`;
      throw new CliError(`There is no project "${projectId}". ${advice}`, EXIT.badInput);
    }
  });
}

/** Like `withProject`, but creates a missing project, as `muster run` does. */
export async function withProjectCreated<T>(flags: ProjectFlags, action: Action<T>): Promise<T> {
  const { projectId, repository } = await chosenProject(flags);
  return withStack(async (client) => {
    await ensureProject(client, projectId, repository);
    return action(client, projectId);
  });
}

/** The flag that a suggested command needs to mean the same project. */
export function projectFlag(projectId: string): string {
  return projectId === 'default' ? '' : ` --project ${projectId}`;
}
