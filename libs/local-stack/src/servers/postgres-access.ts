import { spawnSync } from 'node:child_process';
import { chownSync, existsSync, statSync } from 'node:fs';
import { makePrivateFolder } from '../files';
import type { Account, Command } from '../processes/child';
import { StackError } from '../stack-error';

const NOBODY: Account = { uid: 65534, gid: 65534 };

/** How PostgreSQL's processes reach their folder. */
export interface FolderAccess extends Pick<Command, 'account' | 'openFolder'> {
  /** The folder as those processes name it. */
  path: string;
}

function accountNamed(name: string): Account | undefined {
  const id = (flag: string): number => Number(spawnSync('/usr/bin/id', [flag, name]).stdout?.toString());
  const uid = id('-u');
  return uid ? { uid, gid: id('-g') } : undefined;
}

/** The folder's owner once it has one, so that an account made later changes nothing. */
function accountFor(folder: string): Account {
  const { uid, gid } = statSync(folder);
  return uid === 0 ? (accountNamed('postgres') ?? accountNamed('nobody') ?? NOBODY) : { uid, gid };
}

/**
 * PostgreSQL refuses to run as root, and another account cannot pass through a home that only root may enter.
 * So root opens the folder and hands down the descriptor: a path through /proc/self/fd starts at that
 * folder, and no parent's mode is checked. This needs no privilege beyond changing user.
 */
export function accessTo(folder: string): FolderAccess {
  makePrivateFolder(folder);
  if (process.getuid?.() !== 0) return { path: folder };
  if (!existsSync('/proc/self/fd')) {
    throw new StackError(
      'PostgreSQL does not run as root, and on a system without /proc no other account can be let into ' +
        `${folder} alone. Run Muster as an ordinary user.`,
    );
  }
  const account = accountFor(folder);
  chownSync(folder, account.uid, account.gid);
  return { path: '/proc/self/fd/3', account, openFolder: folder };
}
