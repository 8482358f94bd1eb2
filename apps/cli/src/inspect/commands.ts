import type { Command } from 'commander';
import { JSON_FLAG, wholeNumber } from '../support/arguments';
import type { ListFlags, RunsFlags } from './lists';
import type { LogsFlags } from './logs';

const STATUS = ['--status <status>', 'only with this status'] as const;

function withListOptions(command: Command): Command {
  return command
    .option('--project <id>', 'only of this project')
    .option('--limit <n>', 'how many', wholeNumber(1, 1000), 20)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option(...JSON_FLAG);
}

export function addInspectCommands(program: Command): void {
  withListOptions(program.command('plans'))
    .description("List plans, newest first, or one plan's tasks.")
    .argument('[plan]', 'its id, or the start of it')
    .option(...STATUS)
    .action(async (plan: string | undefined, flags: ListFlags) =>
      (await import('./lists')).plans(plan, flags),
    );

  const runs = withListOptions(program.command('runs'))
    .description('List runs, newest first. A pending one says why no runner takes it.')
    .option(...STATUS)
    .option('--plan <id>', 'only of this plan')
    .option('--agent <id>', 'only of this agent')
    .option('--parent <run>', "only this run's sub-agents")
    .action(async (flags: RunsFlags) => (await import('./lists')).runs(flags));
  runs
    .command('show')
    .description('Show a run with its sub-agents, resumes, steps, tokens and cost.')
    .argument('<run>', 'its id, or the start of it')
    .option(...JSON_FLAG)
    // "runs" has a --json too, and takes it wherever it stands.
    .action(async (run: string) => (await import('./show-run')).showRun(run, runs.opts()));

  withListOptions(program.command('search'))
    .description('Search all transcripts, newest first.')
    .argument('<words...>', 'whole words that must all occur; quote a phrase')
    .action(async (words: string[], flags: ListFlags) => (await import('./lists')).search(words, flags));

  program
    .command('runners')
    .description('List runners.')
    .option(...JSON_FLAG)
    .action(async (flags: { json?: boolean }) => (await import('./lists')).runners(flags));

  program
    .command('logs')
    .description('Show the output and transcript of a run, a task or a whole plan.')
    .argument('[id]', "a run's or plan's id, or a task of the latest plan (default: the latest plan)")
    .argument('[task]', 'a task of that plan')
    .option('-f, --follow', 'go on until it is finished')
    .option('--sub-agents', "show each sub-agent's transcript after its parent's")
    .option(...JSON_FLAG)
    .action(async (id: string | undefined, task: string | undefined, flags: LogsFlags) =>
      (await import('./logs')).logs(id, task, flags),
    );
}
