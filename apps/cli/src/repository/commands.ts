import type { Command } from 'commander';
import { JSON_FLAG, wholeNumber } from '../support/arguments';
import type { DiffOptions } from './diff';
import type { GcOptions } from './gc';
import type { InitOptions } from './init';
import type { PrOptions } from './pr';

export function addRepositoryCommands(program: Command): void {
  program
    .command('init')
    .description("Find this repository's set-up command, checks and agent, and save them in muster.yaml.")
    .option('--force', 'replace an existing muster.yaml')
    .option(...JSON_FLAG)
    .action(async (options: InitOptions) => (await import('./init')).init(options));

  program
    .command('diff')
    .description("Show what a plan has landed, or one task's landed or saved work.")
    .argument('[plan]', 'the start of its id (default: the latest plan)')
    .argument('[task]', 'its id in the plan file')
    .option('--attempt <n>', "the saved work of this attempt, not of the task's last", wholeNumber(1, 1e6))
    .option('--stat', 'list the changed files only')
    .option(...JSON_FLAG)
    .action(async (plan: string | undefined, task: string | undefined, options: DiffOptions) =>
      (await import('./diff')).diff(plan, task, options),
    );

  program
    .command('pr')
    .description(
      "Update a finished plan's branch from its base, check it, push it, and open a pull or merge request.",
    )
    .argument('[plan]', 'the start of its id (default: the latest plan)')
    .option(
      '--base <branch>',
      "what to merge it into (default: the plan's base, or the remote's default branch)",
    )
    .option('--remote <name>', 'for a plan in a local checkout: where to push (default: origin)')
    .option('--title <text>', "the request's title (default: the plan's name and its first changes)")
    .option('--draft', 'open it as a draft')
    .option('--no-verify', "leave out the plan's checks")
    .option(...JSON_FLAG)
    .action(async (plan: string | undefined, options: PrOptions) => (await import('./pr')).pr(plan, options));

  program
    .command('gc')
    .description('Delete the work that finished plans left saved in their repositories. Branches stay.')
    .argument('[plan]', 'the start of its id (default: the finished plans of this repository)')
    .option('--all', 'the finished plans of every repository')
    .option('--dry-run', 'only list what would be deleted')
    .option('-y, --yes', 'delete unmerged work without asking')
    .option(...JSON_FLAG)
    .action(async (plan: string | undefined, options: GcOptions) => (await import('./gc')).gc(plan, options));
}
