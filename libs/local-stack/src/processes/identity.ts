import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { hasSystemCode, StackError } from '../stack-error';

const POLL_MS = 20;
const KILL_WAIT_MS = 10_000;

/** A pid is used again after its process ends. Together with the moment of birth, it names one process. */
export const identitySchema = z.object({ pid: z.int().min(1), birth: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export const stopPolicySchema = z.object({
  signal: z.enum(['SIGINT', 'SIGTERM']),
  /** How long after the signal the process is killed. */
  graceMs: z.number(),
});
export type StopPolicy = z.infer<typeof stopPolicySchema>;

function readProc(path: string): string | undefined {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (hasSystemCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

function birthFromProc(pid: number): string | undefined {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return undefined;
  // See proc(5). The second field is a name in parentheses, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, threads, startTicks] = [fields[0], Number(fields[17]), fields[19]];
  // A dying process's first thread is a zombie while the others still hold its files and ports.
  if ((state === 'Z' || state === 'X') && threads <= 1) return undefined;
  return `${readProc('sys/kernel/random/boot_id')?.trim() ?? ''}/${startTicks}`;
}

export function birthFromPs(pid: number): string | undefined {
  const { stdout, error } = spawnSync('/bin/ps', ['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  if (error) throw error;
  const [state, ...startedAt] = stdout.trim().split(/\s+/);
  return state && !state.startsWith('Z') ? startedAt.join(' ') : undefined;
}

/** The process that has this pid now, if any. A zombie counts as gone. */
export function identify(pid: number): Identity | undefined {
  const birth = existsSync('/proc/self/stat') ? birthFromProc(pid) : birthFromPs(pid);
  return birth === undefined ? undefined : { pid, birth };
}

export function ownIdentity(): Identity {
  const identity = identify(process.pid);
  if (!identity) throw new StackError('This system shows its processes through neither /proc nor ps.');
  return identity;
}

export function isSame(one: Identity, other: Identity | undefined): boolean {
  return one.pid === other?.pid && one.birth === other.birth;
}

export function isAlive(identity: Identity): boolean {
  return isSame(identity, identify(identity.pid));
}

function signal(identity: Identity, name: NodeJS.Signals): void {
  try {
    if (isAlive(identity)) process.kill(identity.pid, name);
  } catch (error) {
    if (!hasSystemCode(error, 'ESRCH')) throw error;
  }
}

async function endsWithin(identity: Identity, waitMs: number): Promise<boolean> {
  const deadline = performance.now() + waitMs;
  while (isAlive(identity)) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** Ends exactly this process and waits until it is gone. Another that has its pid by now is left alone. */
export async function terminate(identity: Identity, policy: StopPolicy): Promise<void> {
  signal(identity, policy.signal);
  signal(identity, 'SIGCONT');
  if (await endsWithin(identity, policy.graceMs)) return;
  signal(identity, 'SIGKILL');
  if (await endsWithin(identity, KILL_WAIT_MS)) return;
  throw new StackError(`Process ${identity.pid} does not end, even when killed. It may be stuck on a disk.`);
}
