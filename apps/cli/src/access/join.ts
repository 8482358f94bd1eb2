import { createClient } from '@muster/client';
import { musterHome, saveConnection, savedConnection } from '@muster/local-stack';
import type { RunnerFlags } from '../host/runner';
import { CliError, EXIT } from '../support/exit';
import { describeFinding } from '../doctor/findings';
import { errorColors, printJson, say } from '../support/output';
import { checkMachine } from './join-checks';
import { signIn, type SignInFlags } from './sign-in';
import { describeCaller } from './tokens';

export interface JoinFlags extends RunnerFlags, SignInFlags {
  check?: boolean;
  json?: boolean;
}

export async function join(url: string, { token, ca, check, json, ...flags }: JoinFlags): Promise<void> {
  if (json && !check)
    throw new CliError('--json goes with --check. A runner logs JSON lines.', EXIT.badInput);
  const home = musterHome();
  const { connection, caller } = await signIn(url, { token, ca }, savedConnection(home, 'joined'));
  const findings = await checkMachine(createClient(connection), flags.profile);
  const isReady = findings.every(({ verdict }) => verdict !== 'fix');
  say(`${check ? 'Checked for' : 'Joining'} ${connection.url} as ${describeCaller(caller)}.`);
  for (const finding of findings) say(describeFinding(finding, errorColors));
  if (check) {
    process.exitCode = isReady ? EXIT.ok : EXIT.failed;
    return json ? printJson({ url: connection.url, ...caller, ready: isReady, findings }) : undefined;
  }

  if (!isReady) say('It joins all the same. Until that is fixed, the runs that need it fail here or wait.');
  if (caller.role === 'admin')
    say('warning: Tasks on this machine can read this admin token. Prefer a runner token.');
  saveConnection(home, connection, 'joined');
  Object.assign(process.env, { MUSTER_URL: connection.url, MUSTER_TOKEN: connection.token });
  await (await import('../host/runner')).runner(flags);
}
