import type { Connection } from '@muster/client';
import { musterHome, readConnection } from '@muster/local-stack';
import { flushTraces, startTracing } from '@muster/tracing';
import { join, resolve } from 'node:path';
import { CliError, EXIT } from '../support/exit';

export interface RunnerFlags {
  slots: number;
  tags?: string[];
  profile?: string;
  profilesDir?: string;
  listProfiles?: boolean;
  json?: boolean;
  projectDir?: string;
  requireMatchingTags?: boolean;
  passEnv?: string[];
  local?: boolean;
}

export async function connectionToJoin(): Promise<Connection> {
  const connection = await readConnection();
  if (connection) return connection;
  throw new CliError(
    'There is no stack to join. Set MUSTER_URL and MUSTER_TOKEN, or run "muster up".',
    EXIT.badInput,
  );
}

export async function runner({
  projectDir = '.',
  profile,
  profilesDir,
  listProfiles,
  json,
  ...flags
}: RunnerFlags): Promise<void> {
  // Most runners have no profile, and start sooner without the readers of files.
  const profiles = listProfiles || profile !== undefined ? await import('./profiles') : undefined;
  if (listProfiles) return profiles?.listProfiles(profiles.profilesFolder(profilesDir), json);
  const { name, executor, program } =
    (await profiles?.chooseProfile(profile ?? '', profiles.profilesFolder(profilesDir))) ?? {};
  const connection = await connectionToJoin();
  await startTracing(process.env);
  await (
    await import('@muster/runner')
  ).runRunner({
    ...flags,
    connection,
    profile: name,
    executor,
    program,
    projectDir: resolve(projectDir),
    stateDir: join(musterHome(), 'runners'),
  });
  await flushTraces();
  // A stack that is gone can leave a request hanging, and the runner has said all that it can.
  process.exit(EXIT.ok);
}
