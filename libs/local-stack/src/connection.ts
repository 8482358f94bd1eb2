import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from './files';
import { musterHome } from './home';
import { StackError } from './stack-error';

const connectionSchema = z.object({
  url: z.url({ protocol: /^https?$/ }),
  token: z.string(),
  /** The certificate of the authority that signed the stack's own, or that one itself. */
  caFile: z.string().optional(),
});
export type Connection = z.infer<typeof connectionSchema>;

/** `connection` is the local stack's, which writes it at each start. `muster login` and `muster join` have theirs. */
export type ConnectionKind = 'connection' | 'login' | 'joined';

const fileOf = (home: string, kind: ConnectionKind): string => join(home, `${kind}.json`);

export function saveConnection(
  home: string,
  connection: Connection,
  kind: ConnectionKind = 'connection',
): void {
  writeJsonFile(fileOf(home, kind), connection);
}

export function savedConnection(home: string, kind: ConnectionKind = 'connection'): Connection | undefined {
  return readJsonFile(fileOf(home, kind), connectionSchema);
}

export function hasConnection(home: string, kind: ConnectionKind): boolean {
  return existsSync(fileOf(home, kind));
}

export function forgetConnection(home: string, kind: ConnectionKind): void {
  rmSync(fileOf(home, kind), { force: true });
}

function originOf(url: string): string {
  return new URL(url).origin.replace(/\/\/localhost(?=:|$)/, '//127.0.0.1');
}

/** Stacks behind one proxy may differ in their paths alone. */
export function isSameStack(one: string, other: string): boolean {
  const [a, b] = [one, other].map((url) => originOf(url) + new URL(url).pathname.replace(/\/+$/, ''));
  return a === b;
}

function defaultConnection(home: string): Connection | undefined {
  const kind = hasConnection(home, 'login') ? 'login' : 'connection';
  const saved = savedConnection(home, kind);
  if (saved || !hasConnection(home, kind)) return saved;
  const command = kind === 'login' ? 'muster login URL' : 'muster up';
  throw new StackError(`${fileOf(home, kind)} is damaged. Run "${command}" to write it again.`);
}

function chooseConnection(env: NodeJS.ProcessEnv): Connection | undefined {
  const url = env.MUSTER_URL?.trim().replace(/\/+$/, '');
  const token = env.MUSTER_TOKEN?.trim();
  const home = musterHome(env);
  if (!url) {
    const saved = defaultConnection(home);
    return saved && { ...saved, token: token || saved.token };
  }
  if (!connectionSchema.shape.url.safeParse(url).success) {
    throw new StackError(`MUSTER_URL is "${url}". Give an address such as http://127.0.0.1:8765.`);
  }
  const saved = (['login', 'connection', 'joined'] as const)
    .map((kind) => savedConnection(home, kind))
    .find((candidate) => candidate && isSameStack(candidate.url, url));
  if (token) return { ...saved, url, token };
  if (saved) return saved;
  throw new StackError(`MUSTER_URL is ${url}, which is not the local stack. Set MUSTER_TOKEN to its token.`);
}

/** Makes this process trust one more certificate authority. */
export async function trustAuthority(file: string): Promise<void> {
  (await import('./trust')).trust(file);
}

/**
 * Where the stack is: `MUSTER_URL` and `MUSTER_TOKEN`, over a login, over the local stack. Undefined if nothing
 * names a stack. A file's token goes only to the file's address. From now on, this process trusts its authority.
 */
export async function readConnection(env: NodeJS.ProcessEnv = process.env): Promise<Connection | undefined> {
  const connection = chooseConnection(env);
  const caFile = env.MUSTER_CA_FILE?.trim() || connection?.caFile;
  if (connection && caFile) await trustAuthority(caFile);
  return connection;
}
