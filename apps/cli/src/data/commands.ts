import type { Command } from 'commander';
import { JSON_FLAG } from '../support/arguments';
import type { BackupFlags } from './backup';
import type { RestoreFlags } from './restore';

export function addDataCommands(program: Command): void {
  program
    .command('backup <file>')
    .description('Save the five databases, as of one moment, to a file. The stack may be running.')
    .option('--force', 'replace the file if it exists')
    .option(...JSON_FLAG)
    .action(async (file: string, flags: BackupFlags) => (await import('./backup')).backup(file, flags));

  program
    .command('restore <file>')
    .description('Bring back a backup. The stack is left down, and its next start is paused.')
    .option('--check', 'only check the file, and say what it holds')
    .option('--replace', 'stop the local stack and replace the present data, without asking')
    .option('--skip-unreachable', 'go on even if a repository cannot be asked what has been merged')
    .option(...JSON_FLAG)
    .action(async (file: string, flags: RestoreFlags) => (await import('./restore')).restore(file, flags));
}
