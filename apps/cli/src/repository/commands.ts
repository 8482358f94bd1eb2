import type { Command } from 'commander';
import type { InitOptions } from './init';

export function addRepositoryCommands(program: Command): void {
  program
    .command('init')
    .description("Find this repository's set-up command, checks and agent, and save them in muster.yaml.")
    .option('--force', 'replace an existing muster.yaml')
    .option('--json', 'print one JSON document')
    .action(async (options: InitOptions) => (await import('./init')).init(options));
}
