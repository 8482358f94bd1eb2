import { headOf, messageOf } from '@muster/contracts';
import { listChanges } from '@muster/git';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { copyFiles } from './copy-files';
import { affectsSetup } from './setup-inputs';
import { contextIn, listSome, note, type Stage, StageFailure } from './stage';
import { updateSubmodules } from './submodules';
import type { Worktree } from './worktree';

/** The user's checkout, or what stands for it on this machine. */
function copySource({ clone, context }: Stage): string {
  const { origin } = context.assignment;
  const wasSubmittedHere = origin?.hostname === hostname() && existsSync(origin.directory);
  return clone.origin.root ?? (wasSubmittedHere ? origin.directory : context.directory);
}

async function copyUntracked(stage: Stage, worktree: Worktree): Promise<string[]> {
  const { copy } = stage.workspace;
  if (copy.length === 0) return [];
  const source = copySource(stage);
  const copied = await copyFiles(source, worktree.path, copy).catch((error: unknown) => {
    throw new StageFailure('setup_failed', `The files in "copy" could not be copied. ${messageOf(error)}`);
  });
  await note(stage, `Copied from ${source}: ${listSome(copied) || `nothing matches ${listSome(copy)}`}`);
  return copied;
}

async function runSetup(stage: Stage, worktree: Worktree): Promise<void> {
  for (const command of stage.workspace.setup) {
    stage.context.signal.throwIfAborted();
    const shown = headOf(command.trim(), 500);
    await note(stage, `Setting up: ${shown}`);
    const { exitCode, signal, outputTail } = await stage.processes.runShell(
      contextIn(stage, worktree),
      command,
    );
    if (exitCode === 0) continue;
    const end = exitCode === null ? `was ended by ${signal}` : `exited with code ${exitCode}`;
    throw new StageFailure('setup_failed', `The set-up command \`${shown}\` ${end}.`, outputTail);
  }
}

/** Prepares a worktree that holds `commit` and nothing else. */
export async function prepare(stage: Stage, worktree: Worktree, commit: string): Promise<void> {
  await updateSubmodules(worktree);
  worktree.copied = await copyUntracked(stage, worktree);
  await runSetup(stage, worktree);
  const isBare = worktree.copied.length === 0 && stage.workspace.setup.length === 0;
  const { untracked, modified } = isBare ? { untracked: [], modified: [] } : await worktree.listDifferences();
  worktree.preparation = { commit, untracked, changedTrackedFiles: modified.length > 0 };
}

async function isPreparedFor(stage: Stage, worktree: Worktree, commit: string): Promise<boolean> {
  const { preparation } = worktree;
  if (!preparation || preparation.changedTrackedFiles) return false;
  if (!preparation.untracked.every((path) => worktree.has(path))) return false;
  if (stage.workspace.setup.length === 0 || preparation.commit === commit) return true;
  const paths = (await listChanges(worktree.git, preparation.commit, commit)).map(({ path }) => path);
  return !affectsSetup(paths, stage.workspace.setup);
}

/** Makes a used worktree what a new one of `commit` would be, without a second set-up if the first still holds. */
export async function prepareAgain(stage: Stage, worktree: Worktree, commit: string): Promise<void> {
  const strays = await worktree.resetTo(commit);
  if (strays.length > 0) await note(stage, `Removed what is not part of the commit: ${listSome(strays)}`);
  if (await isPreparedFor(stage, worktree, commit)) return updateSubmodules(worktree);
  if (worktree.preparation) {
    worktree.preparation = undefined;
    await worktree.resetTo(commit);
  }
  await prepare(stage, worktree, commit);
}
