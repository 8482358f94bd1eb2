import { inspectRepository, type RepositoryInfo } from '@muster/git';
import { projectIdFor } from '../support/project';

export interface ProjectFlags {
  project?: string;
  repo?: string;
}

/** The project that `muster run` uses with the same flags. */
export async function chosenProject({
  project,
  repo,
}: ProjectFlags): Promise<{ projectId: string; repository?: RepositoryInfo }> {
  const repository = repo === undefined ? undefined : await inspectRepository(repo, process.cwd());
  return { projectId: projectIdFor(project, repository), repository };
}
