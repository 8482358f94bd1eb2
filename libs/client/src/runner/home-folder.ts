import { mkdir, realpath } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import type { RunContext } from './executor';

/** Makes a folder inside `root`, a level at a time, so that no link can lead it outside. */
export async function makeFolderIn(root: string, folder: string): Promise<string> {
  const realRoot = await realpath(root);
  let path = realRoot;
  for (const name of folder.split('/')) {
    await mkdir(join(path, name), { recursive: true });
    path = await realpath(join(path, name));
    if (relative(realRoot, path).split(sep)[0] === '..')
      throw new Error(`The folder ${folder} leads outside ${root}. Remove the link, or name another folder.`);
  }
  return path;
}

/** Where a run's agent works: its `homeFolder`, which is made if it is missing, or else the run's directory. */
export async function openHomeFolder({
  assignment,
  directory,
}: Pick<RunContext, 'assignment' | 'directory'>): Promise<string> {
  const folder = assignment.agent?.homeFolder;
  return folder ? makeFolderIn(directory, folder) : directory;
}
