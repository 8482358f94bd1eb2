import type { CommandOptions, Git } from './git';

/** The refs of a repository that match the patterns, from name to object id. */
export async function listRemoteRefs(
  git: Git,
  url: string,
  patterns: string[],
  options?: CommandOptions,
): Promise<Map<string, string>> {
  const output = await git.run(['ls-remote', '--', url, ...patterns], options);
  const lines = output.matchAll(/^([0-9a-f]+)\t(.+)$/gm);
  return new Map(Array.from(lines, ([, id = '', name = '']) => [name, id]));
}

export interface RemoteBranches {
  /** From name to commit. */
  tips: Map<string, string>;
  /** The branch that its HEAD names, if that exists. */
  head: string | undefined;
}

/** Those of the named branches that a repository has, and its default branch. */
export async function listRemoteBranches(git: Git, url: string, names: string[]): Promise<RemoteBranches> {
  const patterns = ['HEAD', ...names.map((name) => `refs/heads/${name}`)];
  const output = await git.run(['ls-remote', '--symref', '--', url, ...patterns]);
  const lines = output.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm);
  const tips = new Map(Array.from(lines, ([, id = '', name = '']) => [name, id]));
  const [, head, headTip] = /^ref: refs\/heads\/(.+)\tHEAD\n([0-9a-f]+)\tHEAD$/m.exec(output) ?? [];
  if (head && headTip) tips.set(head, headTip);
  return { tips, head };
}

/** The id of the commit that a revision names in the repository at hand. */
export function findCommit(git: Git, revision: string): Promise<string | undefined> {
  return git.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

/** The worktree of the repository at hand in which a branch is checked out. */
export async function findCheckout(git: Git, branch: string): Promise<string | undefined> {
  const worktrees = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n');
  const holder = worktrees.find((lines) => lines.split('\n').includes(`branch refs/heads/${branch}`));
  return holder && /^worktree (.*)/.exec(holder)?.[1];
}
