import { createClient } from '@muster/client';
import {
  forgetConnection,
  hasConnection,
  musterHome,
  readConnection,
  saveConnection,
} from '@muster/local-stack';
import { CliError, EXIT } from '../support/exit';
import { print, printJson, say } from '../support/output';
import { signIn, type SignInFlags } from './sign-in';
import { describeCaller } from './tokens';

export async function login(text: string, flags: SignInFlags & { json?: boolean }): Promise<void> {
  const { connection, caller } = await signIn(text, flags);
  const { url } = connection;
  if (caller.role === 'runner')
    throw new CliError(
      `"${caller.name}" is a runner's token. Use it with "muster join ${url}".`,
      EXIT.badInput,
    );
  saveConnection(musterHome(), connection, 'login');
  if (flags.json) return printJson({ url, ...caller });
  print(`Logged in to ${url} as ${describeCaller(caller)}.`);
  say('Commands now go there, until "muster logout".');
  if (process.env.MUSTER_URL?.trim()) say('MUSTER_URL is set, and wins over a login.');
}

export function logout({ json }: { json?: boolean }): void {
  const home = musterHome();
  const forgotten = (['login', 'joined'] as const).filter((kind) => hasConnection(home, kind));
  for (const kind of forgotten) forgetConnection(home, kind);
  if (json) printJson({ forgotten });
  else if (forgotten.length === 0) print('You are not logged in.');
  else print('Logged out. A token stays valid until it expires, or an admin runs "muster token revoke".');
}

export async function whoami({ json }: { json?: boolean }): Promise<void> {
  const connection = await readConnection();
  if (!connection) throw new CliError('There is no stack yet. Run "muster up", or "muster login URL".');
  const caller = await createClient(connection).getCaller({}, { retryForMs: 0 });
  if (json) printJson({ url: connection.url, ...caller });
  else print(`${describeCaller(caller)} at ${connection.url}`);
}
