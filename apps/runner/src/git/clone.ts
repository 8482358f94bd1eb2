import { findCommit, type Git, GitError, listRemoteRefs, type Location, type Login, push } from '@muster/git';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { glob } from 'tinyglobby';
import { partialCloneOptions } from './partial-clone';
import type { StateFolder } from './state-folder';
import { adoptExcludes, adoptIdentity } from './user-settings';

export const LARGE_TRANSFER_TIMEOUT_MS = 60 * 60_000;
const RETRY_DELAYS_MS = [250, 1000];
const EVERYTHING = ['+refs/heads/*:refs/remotes/origin/*', '+refs/tags/*:refs/tags/*'];

/** Work lands through the merge queue alone, so a task's own `git push` leads nowhere. */
const CLONE_CONFIG = ['remote.origin.pushurl=/muster-pushes-the-work-itself', 'commit.gpgSign=false'];

export interface Commit {
  id: string;
  tree: string;
  parent: string | undefined;
  message: string;
}

/** Rides out a dropped connection, or a ref that someone else has locked for a moment. */
async function withRetries<T>(action: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await action();
    } catch (error) {
      if (!(error instanceof GitError) || error.isFinal) throw error;
      await sleep(delay);
    }
  }
  return action();
}

/** What the runs that use a clone have in common, whichever login each of them has. */
interface Shared {
  exclusively: LimitFunction;
  queuedFetches: Map<string, Promise<unknown>>;
  syncedFor: Set<string>;
}

/** A runner's bare clone of one repository. */
export class Clone {
  readonly path: string;
  readonly git: Git;
  /** Fetching reads every worktree's HEAD, and git does not lock against a worktree that is half made. */
  readonly exclusively: LimitFunction;

  constructor(
    readonly origin: Location,
    git: Git,
    private readonly state: StateFolder,
    private readonly shared: Shared = {
      exclusively: pLimit(1),
      queuedFetches: new Map(),
      syncedFor: new Set(),
    },
    readonly login?: Login,
  ) {
    const name = createHash('sha256').update(origin.url).digest('hex').slice(0, 16);
    this.path = join(state.clones, `${name}.git`);
    this.git = git.at(this.path, { bare: true }).as(login);
    this.exclusively = shared.exclusively;
  }

  /** The same clone, as one run reaches its repository. */
  as(login: Login | undefined): Clone {
    return new Clone(this.origin, this.git, this.state, this.shared, login);
  }

  get exists(): boolean {
    return existsSync(this.path);
  }

  isSyncedFor(branch: string): boolean {
    return this.shared.syncedFor.has(branch) && this.exists;
  }

  /** Clones, or fetches every branch and tag, so that the tasks of the plan on `branch` can refer to them. */
  syncFor(branch: string): Promise<void> {
    return this.exclusively(async () => {
      if (this.isSyncedFor(branch)) return;
      if (this.exists) await this.fetchNow(EVERYTHING);
      else await this.create();
      await adoptIdentity(this.git, this.origin);
      await adoptExcludes(this.git, this.path, this.origin);
      this.shared.syncedFor.add(branch);
    });
  }

  private async create(): Promise<void> {
    // Unlike `--bare`, this keeps the remote's branches under origin/, where tasks expect them.
    const folder = this.state.scratchPath();
    const gitDir = join(folder, '.git');
    const options = ['--quiet', '--no-checkout', '--no-local', '--template=', '--origin=origin'];
    const config = CLONE_CONFIG.map((setting) => `--config=${setting}`);
    const partial = await partialCloneOptions(this.git, this.origin);
    try {
      await this.git
        .at(this.state.clones)
        .run(['clone', ...options, ...config, ...partial, '--', this.origin.url, folder], {
          timeoutMs: LARGE_TRANSFER_TIMEOUT_MS,
        });
      await this.git.at(gitDir, { bare: true }).run(['config', 'core.bare', 'true']);
      await rename(gitDir, this.path);
    } finally {
      await this.state.discard(folder);
    }
  }

  /** Removes the locks of git processes that died with an earlier runner. */
  async breakLocks(): Promise<void> {
    const locks = await glob(['*.lock', 'refs/**/*.lock'], { cwd: this.path, absolute: true });
    await Promise.all(locks.map((lock) => rm(lock, { force: true })));
  }

  /** Git's own housekeeping, which every other command is told to leave out. */
  async pack(): Promise<void> {
    const config = { 'gc.auto': '6700', 'gc.autoDetach': 'false' };
    if (this.exists) await this.exclusively(() => this.git.run(['gc', '--auto', '--quiet'], { config }));
  }

  private fetchNow(refspecs: string[]): Promise<string> {
    const options = ['--quiet', '--no-tags', '--prune', '--update-shallow'];
    return withRetries(() => this.git.run(['fetch', ...options, '--', 'origin', ...refspecs]));
  }

  /** Callers that ask for the same, with the same login, while it is still queued share one fetch. */
  async fetch(refspec: string): Promise<void> {
    const { queuedFetches } = this.shared;
    const key = `${refspec} ${this.login?.credential.id ?? ''}`;
    const queued =
      queuedFetches.get(key) ??
      this.exclusively(() => {
        queuedFetches.delete(key);
        return this.fetchNow([refspec]);
      });
    queuedFetches.set(key, queued);
    await queued;
  }

  /** Where a branch stands in the repository now. */
  async fetchTip(branch: string): Promise<string> {
    const tracking = `refs/remotes/origin/${branch}`;
    await this.fetch(`+refs/heads/${branch}:${tracking}`);
    const tip = await findCommit(this.git, tracking);
    if (!tip) throw new GitError(`The branch ${branch} is gone from ${this.origin.url}.`);
    return tip;
  }

  async readCommit(id: string): Promise<Commit | undefined> {
    const text = await this.git.ask(['cat-file', 'commit', id]);
    const match = /^tree (\w+)\n(?:parent (\w+)\n)?.*?(?:\n\n(.*))?$/s.exec(text ?? '');
    return match ? { id, tree: match[1] ?? '', parent: match[2], message: match[3] ?? '' } : undefined;
  }

  /** A commit that this runner has, or that another has pushed under `refPrefix`. */
  async findWork(id: string, refPrefix: string): Promise<Commit | undefined> {
    const atHand = await this.readCommit(id);
    if (atHand) return atHand;
    const refs = await withRetries(() => listRemoteRefs(this.git, this.origin.url, [`${refPrefix}/*`]));
    const [ref] = [...refs].find(([, target]) => target === id) ?? [];
    if (!ref) return undefined;
    await this.fetch(ref);
    return this.readCommit(id);
  }

  fetchAllWork(refPrefix: string): Promise<void> {
    return this.fetch(`+${refPrefix}/*:refs/earlier/*`);
  }

  async createCommit({ tree, parent, message }: Omit<Commit, 'id'>, secondParent?: string): Promise<Commit> {
    const parents = [parent, secondParent].flatMap((each) => (each ? ['-p', each] : []));
    const id = await this.git.run(['commit-tree', '--no-gpg-sign', ...parents, tree], {
      input: `${message.trimEnd()}\n`,
      config: { 'i18n.commitEncoding': 'UTF-8' },
    });
    return { id, tree, parent, message };
  }

  /** Stores a commit in the repository, under a ref that belongs to one lease. */
  pushWork(commit: string, ref: string): Promise<void> {
    return withRetries(async () => {
      // Git LFS uploads from a pre-push hook, and hooks are off.
      if (existsSync(join(this.path, 'lfs', 'objects'))) {
        const config = { 'remote.origin.pushurl': this.origin.url };
        await this.git.run(['lfs', 'push', 'origin', commit], {
          config,
          timeoutMs: LARGE_TRANSFER_TIMEOUT_MS,
        });
      }
      const result = await push(this.git, this.origin, { refspecs: [`+${commit}:${ref}`] });
      if (result.status !== 'pushed') throw new GitError(result.message);
    });
  }

  deleteWork(refPrefix: string): Promise<void> {
    return withRetries(async () => {
      // Nothing is ever under refs/none, so pruning deletes all that is under the prefix.
      const refspecs = [`refs/none/*:${refPrefix}/*`];
      const result = await push(this.git, this.origin, { refspecs, prune: true });
      if (result.status !== 'pushed') throw new GitError(result.message);
    });
  }
}
