import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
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

/** Turns the paths that a model gives into real ones, and refuses those that lead out of the folder. */
export class WorkingFolder {
  private constructor(readonly root: string) {}

  static async open(directory: string): Promise<WorkingFolder> {
    return new WorkingFolder(await realpath(directory));
  }

  /** Where the path leads once every link is followed. */
  async target(path: string): Promise<string> {
    return this.confine(path, await followLinks(resolve(this.root, path)));
  }

  /** The folder entry that the path names, which may itself be a link. */
  async entry(path: string): Promise<string> {
    const absolute = resolve(this.root, path);
    return this.confine(path, join(await followLinks(dirname(absolute)), basename(absolute)));
  }

  nameOf(realPath: string): string {
    return relative(this.root, realPath);
  }

  private confine(given: string, realPath: string): string {
    const parts = this.nameOf(realPath).split(sep);
    if (parts[0] === '..') {
      throw new Error(`${given} leads outside the working folder. Use a path inside it.`);
    }
    if (parts.some(isGitFolder))
      throw new Error(`${given} is in git's own data, which file tools never touch.`);
    return realPath;
  }
}
