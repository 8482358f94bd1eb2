import { existsSync, linkSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../files';
import { runFolder } from '../home';
import { identitySchema, isAlive, isSame, ownIdentity } from '../processes/identity';
import { hasSystemCode } from '../stack-error';

// Node has no flock, and deleting a dead holder's file would race with whoever has just replaced it.
// So each holder creates the next file of a numbered series, and only the highest counts.

const holderSchema = identitySchema.extend({ role: z.enum(['supervisor', 'cleaner']) });
export type Holder = z.infer<typeof holderSchema>;

export interface Lock {
  /** False once someone has deleted the home. */
  isHeld(): boolean;
  release(): void;
}

const lockFile = (home: string, generation: number): string => join(runFolder(home), `lock.${generation}`);

function generations(home: string): number[] {
  const names = existsSync(runFolder(home)) ? readdirSync(runFolder(home)) : [];
  return names.flatMap((name) => /^lock\.(\d+)$/.exec(name)?.[1] ?? []).map(Number);
}

const newest = (home: string): number => Math.max(0, ...generations(home));

function livingHolder(file: string): Holder | undefined {
  const holder = readJsonFile(file, holderSchema);
  return holder && isAlive(holder) ? holder : undefined;
}

/** The living process that is in charge of a home. */
export function lockHolder(home: string): Holder | undefined {
  return livingHolder(lockFile(home, newest(home)));
}

/** Takes charge of a home, unless a living process has. The lock ends with the process at the latest. */
export function tryLock(home: string, role: Holder['role']): Lock | undefined {
  const last = newest(home);
  if (livingHolder(lockFile(home, last))) return undefined;

  const self = ownIdentity();
  const file = lockFile(home, last + 1);
  const claim = join(runFolder(home), `claim.${self.pid}`);
  writeJsonFile(claim, { ...self, role });
  try {
    // Unlike an exclusive open, this makes the name and the content appear together.
    linkSync(claim, file);
  } catch (error) {
    if (hasSystemCode(error, 'EEXIST')) return undefined;
    throw error;
  } finally {
    rmSync(claim);
  }
  // The name may have been free only because a later holder had cleared it away.
  if (newest(home) !== last + 1) return undefined;
  for (const old of generations(home)) if (old <= last) rmSync(lockFile(home, old), { force: true });

  const isHeld = (): boolean => isSame(self, readJsonFile(file, holderSchema));
  return {
    isHeld,
    release() {
      if (isHeld()) writeJsonFile(file, null);
    },
  };
}
