import { createClient } from '@muster/client';
import { messageOf } from '@muster/contracts';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { CliError, EXIT } from '../support/exit';
import { print, printJson, say } from '../support/output';
import { connectionToJoin } from './runner';
import { openTokenProxy } from './token-proxy';

const URL_VARIABLE = 'AGENT_ORCHESTRATOR_API_URL';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface RunnerProxyFlags {
  port: number;
  json?: boolean;
}

/** Gives the exit code that a shell would. The proxy outlives a signal, so that the runner can deregister. */
async function runBehind(url: string, file: string, args: string[]): Promise<number> {
  const { MUSTER_TOKEN, ...env } = process.env;
  const child = spawn(file, args, { stdio: 'inherit', env: { ...env, [URL_VARIABLE]: url } });
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new CliError(`Cannot start ${file}: ${messageOf(error)}. Check its path.`, EXIT.badInput);
  }
}

export async function runnerProxy(
  [file, ...args]: string[],
  { port, json }: RunnerProxyFlags,
): Promise<void> {
  const connection = await connectionToJoin();
  const { name, role } = await createClient(connection).getCaller({});
  if (role !== 'runner' && role !== 'admin')
    throw new CliError(
      `The token "${name}" has the role ${role}. Set MUSTER_TOKEN to a runner's token.`,
      EXIT.badInput,
    );
  if (role === 'admin')
    say(
      'With an admin token, this runner can reach the work of others. Prefer one from "muster token create NAME --role runner".',
    );

  const leaving = new AbortController();
  for (const signal of SIGNALS) process.on(signal, () => leaving.abort());
  const proxy = await openTokenProxy(connection, port, leaving.signal).catch((error: unknown) => {
    throw new CliError(`Cannot listen on port ${port}: ${messageOf(error)}. Choose another.`, EXIT.badInput);
  });
  try {
    if (file !== undefined) {
      process.exitCode = await runBehind(proxy.url, file, args);
      return;
    }
    if (json) printJson({ url: proxy.url });
    else print(`${URL_VARIABLE}=${proxy.url}`);
    say('Give the runner this URL, and keep it as secret as the token. Ctrl-C ends the proxy.');
    if (!leaving.signal.aborted) await once(leaving.signal, 'abort');
  } finally {
    await proxy.close();
  }
}
