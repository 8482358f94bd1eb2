import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from './files';
import { musterHome } from './home';
import { StackError } from './stack-error';

const connectionSchema = z.object({ url: z.url({ protocol: /^https?$/ }), token: z.string() });
export type Connection = z.infer<typeof connectionSchema>;

const connectionFile = (home: string): string => join(home, 'connection.json');

export function saveConnection(home: string, connection: Connection): void {
  writeJsonFile(connectionFile(home), connection);
}

export function savedConnection(home: string): Connection | undefined {
  return readJsonFile(connectionFile(home), connectionSchema);
}

/**
 * Where the stack is: `MUSTER_URL` and `MUSTER_TOKEN`, over `connection.json`.
 * Undefined if nothing names a stack. The file's token goes only to the file's address.
 */
export async function readConnection(env: NodeJS.ProcessEnv = process.env): Promise<Connection | undefined> {
  const url = env.MUSTER_URL?.trim().replace(/\/+$/, '');
  const token = env.MUSTER_TOKEN?.trim();
  if (url && !connectionSchema.shape.url.safeParse(url).success) {
    throw new StackError(`MUSTER_URL is "${url}". Give an address such as http://127.0.0.1:8765.`);
  }
  if (url && token) return { url, token };

  const home = musterHome(env);
  const saved = savedConnection(home);
  if (!url) {
    if (saved) return { url: saved.url, token: token || saved.token };
    if (!existsSync(connectionFile(home))) return undefined;
    throw new StackError(`${connectionFile(home)} is damaged. Run "muster up" to write it again.`);
  }
  if (saved && originOf(saved.url) === originOf(url)) return saved;
  throw new StackError(`MUSTER_URL is ${url}, which is not the local stack. Set MUSTER_TOKEN to its token.`);
}

function originOf(url: string): string {
  return new URL(url).origin.replace(/\/\/localhost(?=:|$)/, '//127.0.0.1');
}
