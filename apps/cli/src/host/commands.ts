import type { Command } from 'commander';
import { commaList, slots } from '../support/arguments';
import type { RunnerFlags } from './runner';

export function addHostCommands(program: Command): void {
  program
    .command('runner')
    .description('Join the stack at MUSTER_URL and carry out its runs on this machine.')
    .option('--slots <n>', 'how many runs to take at once', slots, 4)
    .option('--tags <a,b>', 'what this machine has, for tasks that ask for it', commaList)
    .option('--profile <name>', "its executor profile; a coding agent's name makes that agent the default")
    .option('--project-dir <dir>', 'where tasks without a repository run (default: the current folder)')
    .option('--require-matching-tags', 'take only runs that have one of its tags')
    .option('--pass-env <A,B>', 'variables that tasks get besides the ordinary ones', commaList)
    .option('--local', 'run tasks in the folder of this machine from which their plan was submitted')
    .action(async (flags: RunnerFlags) => (await import('./runner')).runner(flags));

  program
    .command('serve')
    .description('Run one service, configured by the environment.')
    .argument('<name>', 'gateway, coordinator, dispatcher, scheduler, history, or all')
    .action(async (name: string) => (await import('./serve')).serve(name));
}
