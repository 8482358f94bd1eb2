import { messageOf, uuidSchema } from '@muster/contracts';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const MOST_FOLDERS = 1000;
const HOLDER = /^holder_(\d+)_(\w*)_(.*)_[\da-f-]{36}$/;
const TOUCH_MS = 10_000;
/** A holder on another host, such as a container that shares the volume, is judged by its last touch. */
const FOREIGN_HOLDER_MS = 6 * TOUCH_MS;

/** The folder in which one runner at a time keeps its id, its spool and its clones. */
export interface StateFolder {
  readonly path: string;
  readonly runnerId: string;
  release(): void;
}

function readOrEmpty(path: string): string {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Tells a process from a later one with the same pid. Empty when it is dead. */
function startTimeOf(pid: number): string {
  if (process.platform === 'linux') {
    const stat = readOrEmpty(`/proc/${pid}/stat`);
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? '' : (fields[19] ?? '');
  }
  const env = { PATH: '/bin:/usr/bin', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { env, encoding: 'utf8' });
  return (stdout ?? '').replace(/\W/g, '');
}

const thisHost = (): string => hostname().replace(/[^\w.-]/g, '-');

function hasOtherHolder(folder: string, ownName: string): boolean {
  return fs.readdirSync(folder).some((name) => {
    const [, pid, startTime, host] = HOLDER.exec(name) ?? [];
    if (pid === undefined || name === ownName) return false;
    const path = join(folder, name);
    const touchedAt = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isAlive =
      startTimeOf(Number(pid)) === startTime ||
      (host !== thisHost() && Date.now() - touchedAt < FOREIGN_HOLDER_MS);
    if (!isAlive) fs.rmSync(path, { force: true });
    return isAlive;
  });
}

function readRunnerId(folder: string): string {
  const path = join(folder, 'runner-id');
  const stored = uuidSchema.safeParse(readOrEmpty(path).trim());
  if (stored.success) return stored.data;
  const runnerId = randomUUID();
  fs.writeFileSync(path, `${runnerId}\n`);
  return runnerId;
}

/** Each rival signs first and looks for others after, so two can never both find themselves alone. */
function tryToClaim(path: string): StateFolder | undefined {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
  const name = `holder_${process.pid}_${startTimeOf(process.pid)}_${thisHost()}_${randomUUID()}`;
  if (hasOtherHolder(path, name)) return undefined;
  const holder = join(path, name);
  fs.writeFileSync(holder, '');
  if (hasOtherHolder(path, name)) {
    fs.rmSync(holder, { force: true });
    return undefined;
  }
  const touching = setInterval(() => fs.utimes(holder, new Date(), new Date(), () => undefined), TOUCH_MS);
  touching.unref();
  return {
    path,
    runnerId: readRunnerId(path),
    release: () => {
      clearInterval(touching);
      fs.rmSync(holder, { force: true });
    },
  };
}

/** Takes the first folder under `stateDir` that no living process holds, or with no `stateDir` a temporary one. */
export function claimStateFolder(stateDir?: string): StateFolder {
  if (stateDir === undefined) {
    const path = fs.mkdtempSync(join(tmpdir(), 'muster-runner-'));
    return { path, runnerId: randomUUID(), release: () => fs.rmSync(path, { recursive: true, force: true }) };
  }
  try {
    for (let number = 1; number <= MOST_FOLDERS; number++) {
      const folder = tryToClaim(resolve(stateDir, String(number)));
      if (folder) return folder;
    }
  } catch (error) {
    throw new Error(`The runner cannot keep its state in ${stateDir}: ${messageOf(error)}`, { cause: error });
  }
  throw new Error(`${MOST_FOLDERS} runners already keep their state in ${stateDir}. Use another folder.`);
}
