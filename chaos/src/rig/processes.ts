import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** A process may end while it is being read. */
function unlessGone<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export function readProc(pid: number, file: string): string {
  return unlessGone(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'), '');
}

export function allPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

export function statusNumber(pid: number, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(readProc(pid, 'status'))?.[1] ?? 0);
}

export function descendantsOf(roots: number[]): number[] {
  const parents = allPids().map((pid) => ({ pid, parent: statusNumber(pid, 'PPid') }));
  const family = new Set(roots);
  for (const member of family) for (const { pid, parent } of parents) if (parent === member) family.add(pid);
  return [...family].slice(roots.length);
}

/** What each of a process's descriptors leads to, such as `socket:[123]`. */
export function descriptorsOf(pid: number): string[] {
  const names = unlessGone(() => readdirSync(`/proc/${pid}/fd`), []);
  return names.map((name) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${name}`), ''));
}

export function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

/** Stops all descendants, and those that they start meanwhile. Gives their ids. */
export function freezeBelow(roots: number[]): number[] {
  const frozen = new Set<number>();
  for (;;) {
    const fresh = descendantsOf(roots).filter((pid) => !frozen.has(pid));
    if (fresh.length === 0) return [...frozen];
    signal(fresh, 'SIGSTOP');
    for (const pid of fresh) frozen.add(pid);
  }
}
