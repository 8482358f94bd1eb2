import type { RunContext } from '@muster/client/runner';
import {
  type Git,
  GitError,
  listRemoteBranches,
  locateRepository,
  type Location,
  push,
  type RemoteBranches,
} from '@muster/git';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { borrowLogin } from '../borrow-login';
import { LARGE_TRANSFER_TIMEOUT_MS } from '../clone';
import { unlessStopped } from '../stage';

/** The repository that a run publishes to, as one of the runner's own repositories reaches it. */
export class Target {
  private constructor(
    private readonly context: RunContext,
    private readonly git: Git,
    private readonly location: Location,
  ) {}

  static async open(context: RunContext, git: Git, url: string): Promise<Target> {
    const location = await locateRepository(git, url, context.directory);
    return new Target(context, git.as(await borrowLogin(context, 'target', url)), location);
  }

  get url(): string {
    return this.location.url;
  }

  listBranches(names: string[]): Promise<RemoteBranches> {
    return unlessStopped(this.context, listRemoteBranches(this.git, this.url, names));
  }

  /** Brings the commits of branches, and changes no ref. */
  async fetch(branches: string[]): Promise<void> {
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--update-shallow'];
    const refs = branches.map((branch) => `refs/heads/${branch}`);
    await this.git.run(['fetch', ...options, '--', this.url, ...refs], {
      timeoutMs: LARGE_TRANSFER_TIMEOUT_MS,
    });
  }

  /** Never forced: the branch only moves forward. */
  async push(commit: string, branch: string): Promise<void> {
    this.context.signal.throwIfAborted();
    const gitDir = await this.git.run(['rev-parse', '--absolute-git-dir']);
    // Git LFS uploads from a pre-push hook, and hooks are off.
    if (existsSync(join(gitDir, 'lfs', 'objects')))
      await this.git.run(['lfs', 'push', this.url, commit], { timeoutMs: LARGE_TRANSFER_TIMEOUT_MS });
    const refspecs = [`${commit}:refs/heads/${branch}`];
    const result = await push(this.git, this.location, { refspecs, timeoutMs: LARGE_TRANSFER_TIMEOUT_MS });
    if (result.status === 'pushed') return;
    const isBehind = /\((fetch first|non-fast-forward)\)/.test(result.message);
    throw new GitError(
      isBehind
        ? `${branch} in ${this.url} has commits that this push lacks, and Muster overwrites none.`
        : result.message,
    );
  }
}
