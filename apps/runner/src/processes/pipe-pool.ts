import { execa } from 'execa';
import { closeSync, constants, mkdirSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { SYSTEM_PATH } from './process-table';

/** Standard output and standard error. */
type Pair<T> = [T, T];

export interface OutputPipes {
  readEnds: Pair<Readable>;
  writeEnds: Pair<number>;
  /** Once the child has its own copies. */
  closeWriteEnds(): void;
  release(): void;
}

/**
 * Node's "pipes" are sockets, which Linux cannot open by name, so `echo oops > /dev/stderr` would fail in a
 * task. Named pipes behave as in a terminal's pipeline. Making them takes a process, so they are used again.
 */
export class PipePool {
  private readonly idle: Pair<string>[] = [];
  private made = 0;

  /** `folder` is the pool's alone, and is emptied. */
  constructor(private readonly folder: string) {
    this.close();
  }

  /** Gives nothing where sockets do as well, or where no pipe can be made. */
  async take(): Promise<OutputPipes | undefined> {
    if (process.platform !== 'linux') return undefined;
    try {
      return this.open(this.idle.pop() ?? (await this.make()));
    } catch {
      return undefined;
    }
  }

  close(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async make(): Promise<Pair<string>> {
    const name = join(this.folder, String(++this.made));
    const paths: Pair<string> = [`${name}.out`, `${name}.err`];
    mkdirSync(this.folder, { recursive: true });
    await execa('mkfifo', paths, { env: { PATH: SYSTEM_PATH }, extendEnv: false });
    return paths;
  }

  private open(paths: Pair<string>): OutputPipes {
    const opened: number[] = [];
    try {
      // Readers first: opening a pipe for writing waits for one.
      for (const flags of [constants.O_RDONLY | constants.O_NONBLOCK, constants.O_WRONLY]) {
        for (const path of paths) opened.push(openSync(path, flags));
      }
    } catch (error) {
      for (const descriptor of opened) closeSync(descriptor);
      throw error;
    }
    const readEnds = opened.splice(0, 2).map((fd) => new Socket({ fd, writable: false })) as Pair<Socket>;
    const closeWriteEnds = (): void => {
      for (const descriptor of opened.splice(0)) closeSync(descriptor);
    };
    return {
      readEnds,
      writeEnds: [...opened] as Pair<number>,
      closeWriteEnds,
      release: () => {
        closeWriteEnds();
        // A pipe that never ended still has a writer, whose output must not reach another run.
        if (readEnds.every((stream) => stream.readableEnded)) this.idle.push(paths);
        else for (const path of paths) rmSync(path, { force: true });
        for (const stream of readEnds) stream.destroy();
      },
    };
  }
}
