import { musterHome } from '@muster/local-stack';
import { say } from '../support/output';
import { stopStack } from './start';

export async function down({ atBoot }: { atBoot?: boolean }): Promise<void> {
  say((await stopStack()) ? 'Muster is down.' : `No stack is running in ${musterHome()}.`);
  if (atBoot) await (await import('../schedules/at-boot')).stopStartingAtBoot();
}
