import type { Change } from '@muster/git';
import { gitWithIndex, setEntries, withSideIndex } from './side-index';
import { addAllFiles, type Baseline } from './snapshot';
import { updateSubmodules } from './submodules';
import type { Worktree } from './worktree';

const SUBMODULE_MODE = '160000';

const entryOf = ({ after, path }: Change): string => `${after}\t${path}`;

/** Git would overlook an ignored file, and take back a submodule's move, unless the task's own index has them. */
async function stageWhatGitWouldMiss(worktree: Worktree, changes: Change[]): Promise<void> {
  const paths = changes.map(({ path }) => `./${path}\0`).join('');
  const ignored = new Set(
    (await worktree.git.ask(['check-ignore', '-z', '--stdin'], { input: paths }))?.split('\0'),
  );
  const isSubmodule = ({ after }: Change): boolean => after.startsWith(SUBMODULE_MODE);
  const missed = changes.filter((change) => isSubmodule(change) || ignored.has(`./${change.path}`));
  await setEntries(gitWithIndex(worktree), missed.map(entryOf));
  if (missed.some(isSubmodule)) await updateSubmodules(worktree);
}

/** Changes these files as the task itself would have, uncommitted, and leaves all others alone. */
export async function writeChanges(worktree: Worktree, baseline: Baseline, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  await withSideIndex(worktree, async (git) => {
    const present = await addAllFiles(worktree, git, baseline.preparedTree);
    const wanted = await withSideIndex(worktree, async (draft) => {
      await draft(['read-tree', present]);
      await setEntries(draft, changes.map(entryOf));
      return draft(['write-tree']);
    });
    await git(['read-tree', '--reset', '-u', wanted]);
  });
  await stageWhatGitWouldMiss(worktree, changes);
}
