import type { McpServerDefinition } from '@muster/contracts';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

const EVERYTHING = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');

export interface Everything {
  definition: McpServerDefinition;
  port?: string;
  stop(): Promise<void>;
}

/** The official example server, on loopback only. */
export async function startEverything(
  type: McpServerDefinition['type'],
  wantedPort = '0',
): Promise<Everything> {
  if (type === 'stdio') {
    return {
      definition: { type, command: process.execPath, args: [EVERYTHING] },
      stop: async () => undefined,
    };
  }
  const args = [
    '--import',
    join(__dirname, 'on-loopback.mjs'),
    EVERYTHING,
    type === 'sse' ? 'sse' : 'streamableHttp',
  ];
  const child = spawn(process.execPath, args, {
    env: { PORT: wantedPort },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  const port = String(await once(child, 'message').then(([sent]: unknown[]) => sent));
  return {
    definition: { type, url: `http://127.0.0.1:${port}/${type === 'sse' ? 'sse' : 'mcp'}` },
    port,
    stop: async () => {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** A stdio server that misbehaves on request. See scripted-server.mjs for its variables. */
export function scriptedServer(
  env: Record<string, string> = {},
  ...args: string[]
): Extract<McpServerDefinition, { type: 'stdio' }> {
  return {
    type: 'stdio',
    command: process.execPath,
    args: [join(__dirname, 'scripted-server.mjs'), ...args],
    env,
  };
}
