import { execa, type Options, type ResultPromise } from 'execa';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';

export const REPOSITORY_ROOT = resolve(__dirname, '../../..');
export const MUSTER_BIN = join(REPOSITORY_ROOT, 'bin', 'muster');

/** All that a sandbox's PATH holds besides Node, so that no coding agent of the machine is ever found. */
const TOOLS =
  `awk basename bash cat chmod cp cut date dirname env false find git grep head id kill ln ls mkdir mktemp
  mount mv printenv ps pwd readlink rm sed seq setpriv setsid sh sleep sort tail tee test touch tr true uname unshare
  wc xargs yes postgres initdb nats-server redis-server valkey-server`.split(/\s+/);

export type MusterProcess = ResultPromise<{ reject: false }>;

/** A temporary folder with its own HOME, MUSTER_HOME and PATH. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-test-')));
  /** The only folder on PATH. */
  readonly bin = this.folder('bin');
  /** Where commands run. */
  readonly work = this.folder('work');
  readonly env: Record<string, string> = {
    PATH: this.bin,
    HOME: this.folder('home'),
    MUSTER_HOME: join(this.root, 'muster'),
    LANG: 'C.UTF-8',
  };

  constructor() {
    symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const tool of TOOLS) {
      const path = which.sync(tool, { nothrow: true });
      if (path) symlinkSync(path, join(this.bin, tool));
    }
  }

  folder(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Writes a file, relative to the working folder, and gives its path. */
  write(name: string, content: string | Uint8Array, mode?: number): string {
    const path = resolve(this.work, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  /** Runs the built command. It never rejects: look at `exitCode`. */
  muster(args: string[], { env, cwd = this.work }: Pick<Options, 'env' | 'cwd'> = {}): MusterProcess {
    return execa(process.execPath, [MUSTER_BIN, ...args], {
      cwd,
      env: { ...this.env, ...env },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
    }) as MusterProcess;
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
