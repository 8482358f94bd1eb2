import type { Command } from 'commander';
import { JSON_FLAG } from '../support/arguments';
import type { HoldFlags } from './holds';

export function addHoldCommands(program: Command): void {
  const holds = program
    .command('holds')
    .description('List the logins on which work is held, and release one.');
  holds
    .command('list', { isDefault: true })
    .description('List the logins on which work is held, why, and until when.')
    .option(...JSON_FLAG)
    .action(async (flags: HoldFlags) => (await import('./holds')).listHolds(flags));
  holds
    .command('release')
    .description('End a hold, so that the runs that wait for its login try it again.')
    .argument('<hold>', 'its id, or the start of it')
    .option(...JSON_FLAG)
    .action(async (hold: string, flags: HoldFlags) => (await import('./holds')).releaseHold(hold, flags));
}
