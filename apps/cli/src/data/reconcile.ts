import { isLocalRepository, messageOf } from '@muster/contracts';
import { Git, listRemoteRefs } from '@muster/git';
import type { FoundMerge } from '@muster/platform';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { MergeTarget } from '../host/services';
import { createScratchRepository, withScratchFolder } from '../repository/scratch';
import { type BranchCommit, compareMerges } from './compare-merges';

interface Place {
  url: string;
  branch: string;
}
type TaskAt = Place & { taskId: string; key: string; planId: string | null; commit: string };

export interface Reconciliation {
  /** On the branch, though the backup has the task as not completed. */
  found: (TaskAt & FoundMerge)[];
  /** On record as landed, and not on the branch. */
  missing: TaskAt[];
  unreachable: (Place & { reason: string; isUnderWay: boolean })[];
}

async function listTaskCommits(git: Git, tip: string): Promise<BranchCommit[]> {
  const format = '--format=%H %cI %P%n%B';
  const log = await git.run(['log', '-z', '--no-show-signature', '--grep=^Muster-Task: ', format, tip, '--']);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [id = '', committedAt = '', parent = id] = entry.slice(0, entry.indexOf('\n')).trim().split(' ');
      return { id, committedAt, parent, message: entry };
    });
}

/** It only reads. A branch that does not exist has no commits. */
async function readBranch({ url, branch }: Place, signal: AbortSignal): Promise<BranchCommit[]> {
  const git = new Git({ cwd: tmpdir(), signal });
  const ref = `refs/heads/${branch}`;
  const tip = (await listRemoteRefs(git, url, [ref])).get(ref);
  if (!tip) return [];
  if (isLocalRepository(url))
    return listTaskCommits(git.at(url.startsWith('file://') ? fileURLToPath(url) : url), tip);
  return withScratchFolder(async (folder) => {
    const scratch = await createScratchRepository(folder, tip);
    await scratch.run(['fetch', '--quiet', '--no-tags', '--', url, `${ref}:${ref}`]);
    return listTaskCommits(scratch, ref);
  });
}

/** Asks git what has landed, with the user's own logins. */
export async function reconcile(targets: MergeTarget[], signal: AbortSignal): Promise<Reconciliation> {
  const result: Reconciliation = { found: [], missing: [], unreachable: [] };
  const failures = new Map<string, string>();
  for (const { tasks, isUnderWay, ...place } of targets) {
    signal.throwIfAborted();
    const commits = failures.has(place.url)
      ? undefined
      : await readBranch(place, signal).catch(
          (error: unknown) => void failures.set(place.url, messageOf(error)),
        );
    if (!commits) {
      result.unreachable.push({ ...place, isUnderWay, reason: failures.get(place.url) ?? '' });
      continue;
    }
    const { found, missing } = compareMerges(tasks, commits);
    for (const { taskId, key, planId, commit, onto } of found)
      result.found.push({ ...place, taskId, key, planId, commit, onto });
    // The branch of a plan that has ended is its owner's to delete.
    for (const { id, key, planId, landed } of isUnderWay ? missing : [])
      result.missing.push({ ...place, taskId: id, key, planId, commit: landed ?? '' });
  }
  return result;
}
