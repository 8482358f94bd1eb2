import { type Connection, createClient, type MusterClient } from '@muster/client';
import { readConnection, type StackStatus } from '@muster/local-stack';
import type { Sandbox } from '../sandbox';

export interface TestStack {
  connection: Connection;
  client: MusterClient;
  /** What `muster status --json` prints. */
  status(): Promise<StackStatus>;
  stop(): Promise<void>;
}

/** Starts a whole stack in a sandbox, through the built command. Its runner inherits `env`. */
export async function startStack(
  sandbox: Sandbox,
  upArgs: string[] = [],
  env: Record<string, string> = {},
): Promise<TestStack> {
  async function muster(...args: string[]): Promise<void> {
    const { exitCode, stderr } = await sandbox.muster(args, { env });
    if (exitCode !== 0) throw new Error(`"muster ${args.join(' ')}" exited with ${exitCode}:\n${stderr}`);
  }

  await muster('up', '--detach', '--port', '0', ...upArgs);
  const connection = await readConnection({ ...sandbox.env, ...env });
  if (!connection) throw new Error('"muster up" wrote no connection.json.');

  return {
    connection,
    client: createClient(connection),
    async status() {
      const { stdout } = await sandbox.muster(['status', '--json'], { env });
      return JSON.parse(stdout) as StackStatus;
    },
    stop: () => muster('down'),
  };
}
