import { execa } from 'execa';
import { appendFileSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

const ROOMY = '2g';
const SLACK_BYTES = 32 * 1024 * 1024;

/** A folder with a file system of its own, which can be filled up. */
export class Disk {
  private readonly ballast: string;

  constructor(private readonly folder: string) {
    this.ballast = join(folder, 'ballast');
  }

  async create(): Promise<void> {
    await execa`mount -t tmpfs -o size=${ROOMY} disk ${this.folder}`;
  }

  async fill(): Promise<void> {
    const { blocks, bfree, bsize } = statfsSync(this.folder);
    await execa`mount -o remount,size=${(blocks - bfree) * bsize + SLACK_BYTES} ${this.folder}`;
    try {
      appendFileSync(this.ballast, Buffer.alloc(2 * SLACK_BYTES));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  }

  async free(): Promise<void> {
    rmSync(this.ballast);
    await execa`mount -o remount,size=${ROOMY} ${this.folder}`;
  }

  async remove(): Promise<void> {
    await execa({ reject: false })`umount --lazy ${this.folder}`;
  }
}
