import { listChanges } from '@muster/git';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gitWithIndex, type IndexedGit, setEntries, withSideIndex } from './side-index';
import { removeTree } from './state-folder';
import type { Worktree } from './worktree';

const MAX_SUBJECTS = 50;
const MAX_NESTING = 8;

/** What is needed to tell a task's work from the rest of its worktree. */
export interface Baseline {
  base: string;
  /** The tree as the set-up commands left it. */
  preparedTree?: string;
  copied: string[];
  message: string;
}

/**
 * Git would record a repository that a task made in a subfolder as a link to nowhere, without its files.
 * `open` makes git look into such folders.
 */
async function openNestedRepositories(
  { clone }: Worktree,
  git: IndexedGit,
  preparedTree: string | undefined,
  open: (folders: string[]) => Promise<unknown>,
): Promise<void> {
  const isFromSetup = async (folder: string): Promise<boolean> =>
    preparedTree !== undefined &&
    (await clone.git.ask(['rev-parse', '--verify', `${preparedTree}:${folder.slice(0, -1)}`])) !== undefined;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const untracked = await git(['ls-files', '-z', '--others', '--exclude-standard']);
    const nested: string[] = [];
    for (const path of untracked.split('\0')) {
      if (path.endsWith('/') && !(await isFromSetup(path))) nested.push(path);
    }
    if (nested.length === 0) return;
    await open(nested);
  }
}

/** Puts all files that are not ignored into a side index, touching none, and gives their tree. */
export async function addAllFiles(
  worktree: Worktree,
  git: IndexedGit,
  preparedTree?: string,
): Promise<string> {
  await openNestedRepositories(worktree, git, preparedTree, async (folders) => {
    // Git looks into any folder in which it tracks a file. Adding drops this one again, as it does not exist.
    const empty = await git(['hash-object', '-w', '--stdin']);
    await setEntries(
      git,
      folders.map((folder) => `100644 ${empty}\t${folder}.muster-placeholder`),
    );
  });
  await git(['add', '--all']);
  return git(['write-tree']);
}

/** The tree of all files that are not ignored. The worktree's index stays as it is. */
export function readPreparedTree(worktree: Worktree): Promise<string> {
  return withSideIndex(worktree, async (git) => {
    // A repository that set-up has cloned may have no commit, which git cannot add.
    await git(['add', '--all', '--ignore-errors']).catch(() => undefined);
    return git(['write-tree']);
  });
}

/** Index entries that take back the copied files, and whatever set-up did that the task did not touch again. */
async function entriesToRestore(worktree: Worktree, baseline: Baseline, tree: string): Promise<string[]> {
  const { base, preparedTree, copied } = baseline;
  const entries = copied.map((path) => `0 ${'0'.repeat(base.length)}\t${path}`);
  const bySetup = preparedTree ? await listChanges(worktree.clone.git, base, preparedTree) : [];
  if (!preparedTree || bySetup.length === 0) return entries;
  const byTask = new Set((await listChanges(worktree.clone.git, preparedTree, tree)).map(({ path }) => path));
  const untouched = bySetup.filter(({ path }) => !byTask.has(path));
  return [...entries, ...untouched.map(({ before, path }) => `${before}\t${path}`)];
}

async function withoutPreparation(
  worktree: Worktree,
  git: IndexedGit,
  baseline: Baseline,
  tree: string,
): Promise<string> {
  const restored = await entriesToRestore(worktree, baseline, tree);
  if (restored.length === 0) return tree;
  await setEntries(git, restored);
  return git(['write-tree']);
}

/** The tree that `commitWork` would commit now. It changes nothing, so the task may go on meanwhile. */
export function readWorkTree(worktree: Worktree, baseline: Baseline): Promise<string> {
  return withSideIndex(worktree, async (git) =>
    withoutPreparation(worktree, git, baseline, await addAllFiles(worktree, git, baseline.preparedTree)),
  );
}

/** Gives the subjects of the task's own commits, and deletes the branch it is on so that a retry can make it anew. */
async function collectOwnCommits({ git, gitDir }: Worktree, base: string): Promise<string[]> {
  if ((await readFile(join(gitDir, 'HEAD'), 'utf8')).trim() === base) return [];
  const log = await git.ask(['log', '--reverse', `-${MAX_SUBJECTS}`, '--format=%s', `${base}..HEAD`, '--']);
  const branch = await git.ask(['symbolic-ref', '--quiet', 'HEAD']);
  if (branch) {
    await git.run(['update-ref', '--no-deref', 'HEAD', base]);
    await git.attempt(['update-ref', '-d', '--', branch]);
  }
  return log ? log.split('\n') : [];
}

/** Puts the subjects after the first paragraph, since trailers must come last. */
function withSubjects(message: string, subjects: string[]): string {
  const [title, ...rest] = message.trim().split('\n\n');
  const list = subjects.map((subject) => `* ${subject}`).join('\n');
  return [title, list, ...rest].filter(Boolean).join('\n\n');
}

/**
 * Commits the task's work as one commit on its base, or gives undefined if there is none. The files count and the
 * task's own commits do not, so a copied secret that it committed is in no history that leaves the runner.
 */
export async function commitWork(worktree: Worktree, baseline: Baseline): Promise<string | undefined> {
  const { clone } = worktree;
  const { base } = baseline;
  await worktree.reattach();
  const git = gitWithIndex(worktree);
  await openNestedRepositories(worktree, git, baseline.preparedTree, (folders) =>
    Promise.all(folders.map((folder) => removeTree(join(worktree.path, folder, '.git')))),
  );
  await git(['add', '--all']);
  const tree = await withoutPreparation(worktree, git, baseline, await git(['write-tree']));
  const subjects = await collectOwnCommits(worktree, base);
  if (tree === (await clone.readCommit(base))?.tree) return undefined;
  const message = withSubjects(baseline.message, subjects);
  return (await clone.createCommit({ tree, parent: base, message })).id;
}
