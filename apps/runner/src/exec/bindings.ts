import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const DAY_MS = 24 * 3600 * 1000;
const KEPT_MS = 30 * DAY_MS;

/**
 * The sessions that programs have bound on this runner, by run. A program refuses to start a session that it has, so a
 * run that comes back after a restart must be resumed.
 */
export class Bindings {
  private prunedAt = 0;

  constructor(private readonly folder: string) {}

  async find(runId: string): Promise<string | undefined> {
    return (await readFile(join(this.folder, runId), 'utf8').catch(() => '')) || undefined;
  }

  async save(runId: string, executorSessionId: string): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.folder, runId), executorSessionId);
    if (Date.now() - this.prunedAt > DAY_MS) await this.prune();
  }

  /** By age, as the end of a program does not show that its result has reached the stack. */
  private async prune(): Promise<void> {
    this.prunedAt = Date.now();
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      if (Date.now() - (await stat(path)).mtimeMs > KEPT_MS) await rm(path, { force: true });
    }
  }
}
