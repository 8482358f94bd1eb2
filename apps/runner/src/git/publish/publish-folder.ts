import type { RunContext } from '@muster/client/runner';
import type { Outcome, PublishWork } from '@muster/contracts';
import { type Git, GitError } from '@muster/git';
import { mkdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { listSome } from '../stage';
import type { StateFolder } from '../state-folder';
import { adoptIdentity } from '../user-settings';
import { DEFAULT_BRANCH, publishRepository, pushToTarget } from './publish-repository';
import { Target } from './target';

const MAX_FILES = 10_000;
const MESSAGE = "Save the project's files\n\nMuster-Snapshot: folder\n";
/** Left out even where no .gitignore says so. */
const PRIVATE = ['.env', '.env.*', '!.env.example', '.npmrc', '.netrc', '.ssh/', '.muster/', 'node_modules/'];

/** `enclosing` runs in the folder if that lies inside a repository, whose rules for ignoring then hold too. */
async function writeTree(
  git: Git,
  folder: string,
  enclosing?: Git,
): Promise<{ tree: string; files: string[] }> {
  const env = { GIT_WORK_TREE: folder };
  const excludes = PRIVATE.map((pattern) => `--exclude=${pattern}`);
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ...excludes];
  const listed = await (enclosing ? enclosing.run(list) : git.run(list, { env }));
  // An entry that ends in "/" is a repository of its own.
  const files = listed.split('\0').filter((path) => path && !path.endsWith('/'));
  if (files.length === 0) throw new GitError(`${folder} has no files to push.`);
  if (files.length > MAX_FILES)
    throw new GitError(
      `${folder} has over ${MAX_FILES} files. Add a .gitignore, or make it a git repository.`,
    );
  await git.run(['update-index', '--add', '--remove', '-z', '--stdin'], {
    env,
    input: `${files.join('\0')}\0`,
  });
  return { tree: await git.run(['write-tree']), files };
}

/** On top of an earlier snapshot only: on other work, it would delete that work's files. */
async function commitOnto(git: Git, target: Target, tree: string): Promise<string> {
  const parent = (await target.listBranches([DEFAULT_BRANCH])).tips.get(DEFAULT_BRANCH);
  if (parent) {
    await target.fetch([DEFAULT_BRANCH]);
    const last = await git.run(['cat-file', 'commit', parent]);
    if (last.startsWith(`tree ${tree}`)) return parent;
    if (!last.endsWith(MESSAGE.trimEnd()))
      throw new GitError(`${DEFAULT_BRANCH} in ${target.url} holds other work. Choose another name.`);
  }
  return git.run(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree], {
    input: MESSAGE,
  });
}

/** Pushes the run's folder, and writes nothing in it: its commits if it is a repository, or else its files. */
export async function publishFolder(
  context: RunContext,
  work: PublishWork,
  runnerGit: Git,
  state: StateFolder,
): Promise<Outcome> {
  const folder = await realpath(context.directory);
  const inFolder = runnerGit.at(folder);
  const root = await inFolder.ask(['rev-parse', '--show-toplevel']);
  if (root === folder) return publishRepository(context, work, inFolder, { url: folder, isLocal: true });
  if ([state.clones, homedir()].some((path) => join(path, '/').startsWith(join(folder, '/'))))
    throw new GitError(
      `${folder} holds a home folder or Muster's data, so it is not pushed. Set the project's "folder".`,
    );

  const scratch = state.scratchPath();
  try {
    await mkdir(scratch);
    const git = runnerGit.at(scratch, { bare: true });
    await git.run(['init', '--quiet', '--bare', '--template=']);
    await adoptIdentity(git, { url: work.url, isLocal: false });
    const { tree, files } = await writeTree(git, folder, root ? inFolder : undefined);
    await context.write({ type: 'note', text: `From ${folder}: ${listSome(files)}` });
    const target = await Target.open(context, git, work.url);
    return await pushToTarget(target, await commitOnto(git, target, tree), DEFAULT_BRANCH);
  } finally {
    await state.discard(scratch);
  }
}
