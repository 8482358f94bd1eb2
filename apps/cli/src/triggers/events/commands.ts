import { type Command, Option } from 'commander';
import { commaList, wholeNumber } from '../../support/arguments';
import type { EventsFlags } from './events';

export function severityOption(): Option {
  return new Option('--severity <least>', 'only notifications from this up').choices([
    'info',
    'warning',
    'critical',
  ]);
}

export function addEventsCommand(program: Command): void {
  program
    .command('events')
    .description('Show the latest notifications, or follow them.')
    .option('-f, --follow', 'go on to show new ones as they come')
    .option('--all', 'every event of the feed, not only notifications')
    .option('--type <types>', 'only of these types', commaList)
    .addOption(severityOption().conflicts('all'))
    .option('--project <id>', "only this project's (default: the whole stack's)")
    .option('--limit <n>', 'how many past ones', wholeNumber(0, 1000), 20)
    .option('--types', 'list the types of event')
    .option('--json', 'print one JSON document, or with --follow one for each event, a line each')
    .action(async (flags: EventsFlags) => (await import('./events')).showEvents(flags));
}
