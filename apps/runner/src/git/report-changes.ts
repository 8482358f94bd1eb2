import { LIMITS, type RunResult } from '@muster/contracts';
import { type Change, listChanges } from '@muster/git';
import { note, type Stage } from './stage';

const MAX_DIFF = 1024 * 1024;

export type ChangeReport = Omit<RunResult, 'summary' | 'exitCode' | 'usage'>;

export async function reportChanges(
  { clone }: Stage,
  baseCommit: string,
  commit: string,
): Promise<ChangeReport> {
  const changes = commit === baseCommit ? [] : await listChanges(clone.git, baseCommit, commit);
  const files = (kind: Change['kind']): string[] =>
    changes.flatMap((change) => (change.kind === kind ? change.path : [])).slice(0, LIMITS.filesPerResult);
  return {
    commit,
    baseCommit,
    filesCreated: files('created'),
    filesModified: files('modified'),
    filesDeleted: files('deleted'),
  };
}

export async function writeDiff(stage: Stage, base: string, commit: string): Promise<void> {
  const diff = ['diff-tree', '--patch', '--find-renames', base, commit, '--'];
  const { stdout, isCut } = await stage.clone.git.attempt(diff, { maxOutput: MAX_DIFF });
  await stage.context.write({ type: 'diff', text: stdout });
  if (isCut) await note(stage, 'The diff is cut here. "muster diff" shows all of it.');
}
