import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode } from '../define-tool';

const MAX_DANGLING_LINKS = 40;

/** Like `realpath`, but also for a path that does not exist yet, or a link that leads to one. */
async function followLinks(path: string, links = { left: MAX_DANGLING_LINKS }): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') throw error;
  }
  const parent = await followLinks(dirname(path), links);
  const entry = join(parent, basename(path));
  const target = await readlink(entry).catch(() => undefined);
  if (target === undefined) return entry;
  if (--links.left < 0) throw Object.assign(new Error('Too many links.'), { code: 'ELOOP' });
  return followLinks(resolve(parent, target), links);
}

/** macOS ignores letter case in names, and some of its disks ignore invisible characters too. */
export function isGitFolder(name: string): boolean {
  return name.replace(/\p{Cf}/gu, '').toLowerCase() === '.git';
}

/** Turns the paths that a model gives into real ones, and refuses those that lead out of the project. */
export class WorkingFolder {
  private constructor(
    private readonly root: string,
    private readonly directory: string,
  ) {}

  /** `directory` is where the agent works: `root`, or its home folder in there. */
  static async open({ root, directory }: { root: string; directory: string }): Promise<WorkingFolder> {
    return new WorkingFolder(await realpath(root), await realpath(directory));
  }

  /** Where the path leads once every link is followed, wherever that is. */
  locateTarget(path: string): Promise<string> {
    return followLinks(resolve(this.directory, path));
  }

  /** The folder entry that the path names, which may itself be a link, wherever it is. */
  async locateEntry(path: string): Promise<string> {
    const absolute = resolve(this.directory, path);
    return join(await followLinks(dirname(absolute)), basename(absolute));
  }

  async target(path: string): Promise<string> {
    return this.confine(path, await this.locateTarget(path));
  }

  async entry(path: string): Promise<string> {
    return this.confine(path, await this.locateEntry(path));
  }

  /** As the model knows it: from the working folder. */
  nameOf(realPath: string): string {
    return relative(this.directory, realPath);
  }

  /** As permissions know it: from the root of the project, or absolute if it lies outside. */
  pathOf(realPath: string): string {
    const path = relative(this.root, realPath);
    return path.split(sep)[0] === '..' ? realPath : path || '.';
  }

  private confine(given: string, realPath: string): string {
    const path = this.pathOf(realPath);
    if (isAbsolute(path))
      throw new Error(`${given} leads outside the working folder and its project. Use a path inside them.`);
    if (path.split(sep).some(isGitFolder))
      throw new Error(`${given} is in git's own data, which file tools never touch.`);
    return realPath;
  }
}
