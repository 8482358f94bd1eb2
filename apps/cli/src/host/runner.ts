import { musterHome, readConnection } from '@muster/local-stack';
import { runRunner } from '@muster/runner';
import { join, resolve } from 'node:path';
import { CliError, EXIT } from '../support/exit';

export interface RunnerFlags {
  slots: number;
  tags?: string[];
  profile?: string;
  projectDir?: string;
  requireMatchingTags?: boolean;
  passEnv?: string[];
  local?: boolean;
}

export async function runner({ projectDir = '.', ...flags }: RunnerFlags): Promise<void> {
  const connection = await readConnection();
  if (!connection) {
    throw new CliError(
      'There is no stack to join. Set MUSTER_URL and MUSTER_TOKEN, or run "muster up".',
      EXIT.badInput,
    );
  }
  await runRunner({
    ...flags,
    connection,
    projectDir: resolve(projectDir),
    stateDir: join(musterHome(), 'runners'),
  });
  // A stack that is gone can leave a request hanging, and the runner has said all that it can.
  process.exit(EXIT.ok);
}
