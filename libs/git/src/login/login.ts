import { type Endpoint, endpointOf, type LentCredential, whyUnfit } from '@muster/contracts';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../environment';
import { type Access, quote } from './access';
import { openKeyAccess } from './key-access';
import { openTokenAccess } from './token-access';

/** A socket's path may have 103 bytes on macOS. */
const LONGEST_TEMPORARY_FOLDER = 70;

/** A stored credential, and the repository that it was lent for. */
export interface Login {
  credential: LentCredential;
  url: string;
}

/** Those that write a worktree's files are among them, since Git LFS downloads then. */
const MAY_REACH_A_REMOTE = new Set(
  'clone fetch ls-remote push lfs submodule checkout read-tree cherry-pick merge'.split(' '),
);

export function mayReachRemote(args: string[]): boolean {
  return MAY_REACH_A_REMOTE.has(args[0] ?? '');
}

/** Makes a credential usable, for its own host alone, until `close`. */
export async function openAccess(
  { credential, url }: Login,
  env: Environment,
  findConfiguredSsh: () => Promise<string | undefined>,
): Promise<Access> {
  const reason = whyUnfit(credential, url);
  if (reason) throw new Error(reason);
  const endpoint = endpointOf(url) as Endpoint;
  const parent = Buffer.byteLength(tmpdir()) <= LONGEST_TEMPORARY_FOLDER ? tmpdir() : '/tmp';
  const folder = await mkdtemp(join(parent, 'muster-login-'));
  const removeFolder = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    const access =
      credential.type === 'token'
        ? await openTokenAccess(folder, endpoint, credential.secret)
        : await openKeyAccess(folder, {
            endpoint,
            key: credential.secret,
            env,
            ssh: env.GIT_SSH_COMMAND ?? (await findConfiguredSsh()) ?? quote(env.GIT_SSH ?? 'ssh'),
          });
    return { ...access, close: () => access.close().finally(removeFolder) };
  } catch (error) {
    await removeFolder();
    throw error;
  }
}
