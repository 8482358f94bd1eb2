import { DOCUMENT_LIMITS } from '@muster/contracts';
import { execa } from 'execa';
import { lstatSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { CliError, EXIT } from '../support/exit';

export interface FoundFile {
  path: string;
  /** What its document is called. */
  name: string;
  /** The user named it, rather than its folder. */
  isNamed: boolean;
}

const isHidden = (path: string): boolean =>
  path.split('/').some((part) => part.startsWith('.') || part === 'node_modules');

/** Leaves out what git ignores, hidden files and links: that is where secrets and build output lie. */
async function filesIn(folder: string): Promise<string[]> {
  const git = (...args: string[]): Promise<{ exitCode?: number; stdout: string }> =>
    execa('git', args, { cwd: folder, reject: false, stdin: 'ignore' });
  const [listed, ignored] = await Promise.all([
    git('ls-files', '-z', '--cached', '--others', '--exclude-standard'),
    git('check-ignore', '--quiet', '.'),
  ]);
  // Someone who names an ignored folder means its files all the same.
  const paths =
    listed.exitCode === 0 && ignored.exitCode !== 0
      ? listed.stdout.split('\0')
      : await glob('**', { cwd: folder, followSymbolicLinks: false, ignore: ['**/node_modules/**'] });
  return [...new Set(paths)]
    .filter((path) => !isHidden(path) && lstatSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .sort();
}

/** Its path from the working folder, or for something outside, from the folder above what the user named. */
function nameOf(path: string, given: string): string {
  const fromHere = relative(process.cwd(), path);
  const isOutside = isAbsolute(fromHere) || fromHere.split('/')[0] === '..';
  return (isOutside ? relative(dirname(resolve(given)), path) : fromHere || basename(path)).normalize();
}

export async function findFiles(paths: string[]): Promise<FoundFile[]> {
  const found = new Map<string, FoundFile>();
  for (const given of paths) {
    const isFolder = given !== '-' && statSync(given, { throwIfNoEntry: false })?.isDirectory() === true;
    for (const path of isFolder ? (await filesIn(given)).map((inner) => join(given, inner)) : [given]) {
      const name = nameOf(path, given);
      const other = found.get(name);
      if (other && resolve(other.path) !== resolve(path)) {
        const message = `${other.path} and ${path} would both be called "${name}". Add one of them with --name.`;
        throw new CliError(message, EXIT.badInput);
      }
      found.set(name, { path, name, isNamed: !isFolder || other?.isNamed === true });
    }
  }
  if (found.size <= DOCUMENT_LIMITS.perProject) return [...found.values()];
  const message = `These are ${found.size} files, and a project holds at most ${DOCUMENT_LIMITS.perProject}. Name fewer folders.`;
  throw new CliError(message, EXIT.badInput);
}
