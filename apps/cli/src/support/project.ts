import type { MusterClient } from '@muster/client';
import { hasErrorCode, slugify, slugSchema } from '@muster/contracts';
import type { RepositoryInfo } from '@muster/git';
import { createHash } from 'node:crypto';
import { CliError, EXIT } from './exit';

/** The project that `--project` names, or else the repository's own, or else `default`. */
export function projectIdFor(chosen: string | undefined, repository?: RepositoryInfo): string {
  const fault = chosen === undefined ? undefined : slugSchema.safeParse(chosen).error?.issues[0];
  if (fault) throw new CliError(`--project: ${fault.message}`, EXIT.badInput);
  if (chosen !== undefined || !repository) return chosen ?? 'default';
  // Each repository gets a project of its own, because a project's repository applies to all its plans.
  const digest = createHash('sha256').update(repository.url).digest('hex');
  return `${slugify(repository.name, 'repo')}-${digest.slice(0, 6)}`;
}

/** Creates the project if it is missing. */
export async function ensureProject(
  client: MusterClient,
  id: string,
  repository?: RepositoryInfo,
): Promise<void> {
  // Asking first serves a token that may not create projects, and keeps failed creates out of the audit log.
  try {
    return void (await client.getProject({ projectId: id }));
  } catch (error) {
    if (!hasErrorCode(error, 'not_found')) throw error;
  }
  try {
    await client.createProject({
      id,
      name: repository && id === projectIdFor(undefined, repository) ? repository.name : id,
      // Someone who asks for five slots expects five agents.
      maxConcurrentWorkers: null,
      gitConfig: repository && { url: repository.url },
    });
  } catch (error) {
    if (!hasErrorCode(error, 'already_exists')) throw error;
  }
}
