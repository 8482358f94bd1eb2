import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { print, printJson } from '../support/output';

export async function holdFleet(
  action: 'pause' | 'resume',
  id: string | undefined,
  json?: boolean,
): Promise<void> {
  if (id !== undefined)
    throw new CliError('--all means the whole fleet. Leave it out, or the id.', EXIT.badInput);
  const hold = await withStack((client) =>
    action === 'pause' ? client.pauseFleet({}) : client.resumeFleet({}),
  );
  if (json) return printJson(hold);
  print(
    hold.paused
      ? 'Paused the whole fleet. Runs freeze where they stand, and none starts until "muster resume --all".'
      : 'The fleet goes on. A plan or a project that was paused by itself stays paused.',
  );
}
