import { execa } from 'execa';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import picomatch from 'picomatch/posix';
import { withinTimeLimit } from './time-limit';
import { isGitFolder, type WorkingFolder } from './working-folder';

const MAX_ENTRIES = 100_000;
const GIT_TIMEOUT_MS = 10_000;

export interface FileScope {
  folder: WorkingFolder;
  /** Where git is found, and its user's list of files to ignore. */
  gitEnv: { PATH?: string; HOME?: string };
}

/** Gives nothing outside a repository, and in a folder that git ignores. */
async function listWithGit(start: string, env: FileScope['gitEnv'], signal: AbortSignal): Promise<string[]> {
  const list = async (...flags: string[]): Promise<string[]> => {
    const { failed, stdout } = await execa('git', ['-c', 'core.fsmonitor=', 'ls-files', '-z', ...flags], {
      cwd: start,
      env,
      extendEnv: false,
      cancelSignal: signal,
      timeout: GIT_TIMEOUT_MS,
      reject: false,
    });
    return failed ? [] : stdout.split('\0').filter(Boolean);
  };
  const [known, deleted] = await Promise.all([
    list('--cached', '--others', '--exclude-standard'),
    list('--deleted'),
  ]);
  const present = new Set(known);
  for (const name of deleted) present.delete(name);
  return [...present];
}

/** Follows no link, and stops once it has seen more than `MAX_ENTRIES`. */
async function walk(start: string, signal: AbortSignal): Promise<{ names: string[]; isWhole: boolean }> {
  const names: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    signal.throwIfAborted();
    if (names.length + folders.length > MAX_ENTRIES) return { names, isWhole: false };
    for (const entry of await readdir(join(start, folder), { withFileTypes: true }).catch(() => [])) {
      if (isGitFolder(entry.name) || entry.name === 'node_modules') continue;
      (entry.isDirectory() ? folders : names).push(join(folder, entry.name));
    }
  }
  return { names, isWhole: true };
}

/** The files at or under `path`, in order and named from the working folder. */
export async function findFiles(
  { folder, gitEnv }: FileScope,
  { path = '.', glob }: { path?: string; glob?: string },
  signal: AbortSignal,
): Promise<{ files: string[]; notes: string[] }> {
  const start = await folder.target(path);
  if (!(await stat(start)).isDirectory()) return { files: [folder.nameOf(start)], notes: [] };

  const known = await listWithGit(start, gitEnv, signal);
  const { names, isWhole } = known.length > 0 ? { names: known, isWhole: true } : await walk(start, signal);
  const prefix = folder.nameOf(start);
  const matches = glob ? picomatch(glob, { dot: true }) : () => true;
  const chosen = withinTimeLimit(() =>
    names.filter((name) => matches(name) || matches(basename(name)) || matches(join(prefix, name))),
  );
  return {
    files: chosen.map((name) => join(prefix, name)).sort(),
    notes: isWhole ? [] : [`[Only the first ${MAX_ENTRIES} entries were looked at. Give a narrower path.]`],
  };
}
