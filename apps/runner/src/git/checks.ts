import { headOf, type Outcome } from '@muster/contracts';
import { runChecks } from '../executors/shell-executors';
import { checkIdOf } from './check-id';
import type { Checkout } from './checkout';
import type { Commit } from './clone';
import { contextIn, note, type Stage } from './stage';
import type { Worktree } from './worktree';

/** Recorded beside a check that passed and left no file behind. One that left some may be a build for the next. */
function tracelessId(checkId: string): string {
  return `${checkId}:traceless`;
}

/** Runs the checks that have not yet passed on the commit's tree. */
export async function checkCommit(
  stage: Stage,
  checkout: Checkout,
  { id, tree }: Commit,
  commands: readonly string[],
): Promise<Outcome> {
  const { context, processes } = stage;
  const hasPassed = async (checkId: string): Promise<boolean> =>
    (await context.ask('findPassedCheck', { tree, checkId })).passed;
  const checks = await Promise.all(
    commands.map(async (command) => {
      const checkId = checkIdOf(command, context.assignment);
      return { command, checkId, passed: await hasPassed(checkId) };
    }),
  );
  const lastToRun = checks.findLastIndex(({ passed }) => !passed);

  let outcome: Outcome = { status: 'completed', result: { summary: '' } };
  let worktree: Worktree | undefined;
  for (const [index, { command, checkId, passed }] of checks.entries()) {
    if (passed && (index > lastToRun || (await hasPassed(tracelessId(checkId))))) {
      await note(stage, `Skipped, as it has passed on this very tree: ${headOf(command.trim(), 500)}`);
      continue;
    }
    worktree ??= await checkout.preparedAt(id);
    outcome = await runChecks(processes, contextIn(stage, worktree), [command]);
    // A check that is told to stop may exit 0 without having finished.
    if (context.signal.aborted) return { status: 'cancelled' };
    if (outcome.status !== 'completed') break;
    await context.ask('recordPassedCheck', { tree, checkId });
    if (await worktree.isPristine().catch(() => false)) {
      await context.ask('recordPassedCheck', { tree, checkId: tracelessId(checkId) });
    }
  }
  return outcome;
}
