import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from './connection';
import type { Endpoint } from './endpoint';
import type { SpawnServer } from './process-transport';

export const DEFAULT_TIMING = {
  /** To start a server and list its tools. */
  connectMs: 30_000,
  /** How long a server that did not answer is left alone. */
  retryMs: 60_000,
  /** For a call's answer or its next report of progress. */
  callMs: 60_000,
  longestCallMs: 1_800_000,
  pingMs: 5000,
  /** How long a connection that no run uses is kept. */
  idleMs: 300_000,
};
export type Timing = typeof DEFAULT_TIMING;

const MAX_IDLE = 16;

interface Entry {
  connection: Connection;
  users: number;
  /** Its process runs in a worktree, which is removed after the run, so it is not kept for another. */
  isShortLived: boolean;
  idleTimer?: NodeJS.Timeout;
}

/** A folder that was deleted and made again is another one to a process that started in it. */
function folderIdentity(endpoint: Endpoint): unknown {
  if (endpoint.type !== 'stdio') return undefined;
  const stats = statSync(endpoint.directory, { throwIfNoEntry: false });
  return [stats?.ino, stats?.birthtimeMs];
}

function runsInWorktree(endpoint: Endpoint): boolean {
  if (endpoint.type !== 'stdio') return false;
  return statSync(join(endpoint.directory, '.git'), { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Shares connections between the runs of a project, and closes those that are idle. */
export class ConnectionPool {
  /** Idle entries are in the order in which they became so. */
  private readonly entries = new Map<string, Entry>();
  private readonly closing = new Set<Promise<void>>();
  private isClosed = false;

  constructor(private readonly timing: Timing) {}

  /** `release` is to be called once. */
  acquire(
    server: { projectId: string; name: string; endpoint: Endpoint },
    spawn: SpawnServer,
  ): { connection: Connection; release: () => Promise<void> } {
    if (this.isClosed) throw new Error('The runner is stopping.');
    const key = JSON.stringify([server, folderIdentity(server.endpoint)]);
    const entry = this.entries.get(key) ?? {
      connection: new Connection(server.endpoint, spawn, this.timing),
      users: 0,
      isShortLived: runsInWorktree(server.endpoint),
    };
    this.entries.set(key, entry);
    clearTimeout(entry.idleTimer);
    entry.users++;
    return { connection: entry.connection, release: () => this.release(key, entry) };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const [key, entry] of this.entries) void this.evict(key, entry);
    await Promise.all(this.closing);
  }

  private async release(key: string, entry: Entry): Promise<void> {
    if (--entry.users > 0 || this.isClosed) return;
    if (entry.isShortLived) return this.evict(key, entry);
    entry.idleTimer = setTimeout(() => void this.evict(key, entry), this.timing.idleMs).unref();
    this.entries.delete(key);
    this.entries.set(key, entry);
    const idle = [...this.entries].filter(([, { users }]) => users === 0);
    for (const oldest of idle.slice(0, -MAX_IDLE)) void this.evict(...oldest);
  }

  private evict(key: string, { connection, idleTimer }: Entry): Promise<void> {
    clearTimeout(idleTimer);
    this.entries.delete(key);
    const closed = connection.close();
    this.closing.add(closed);
    return closed.then(() => void this.closing.delete(closed));
  }
}
