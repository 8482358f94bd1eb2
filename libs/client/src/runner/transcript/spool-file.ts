import { type EntryContent, type Lease, type SpooledEntry, spooledEntrySchema } from '@muster/contracts';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Overflow } from './overflow';

/** Fits in a NATS message of the default 1 MiB, and holds two of the largest entries: 64 Ki escaped characters. */
const BATCH_BYTES = 900 * 1024;
const BATCH_ENTRIES = 1000;
const JOINED_BYTES = 32 * 1024;
const FILE_NAME = /^([\da-f-]{36})_(\d+)_(.+)\.jsonl$/i;

export interface SpoolOwner extends Lease {
  projectId: string;
}

export interface Batch {
  entries: SpooledEntry[];
  bytes: number;
}

function parseLine(line: string): SpooledEntry | undefined {
  try {
    return spooledEntrySchema.parse(JSON.parse(line));
  } catch {
    return undefined; // Torn by a crash.
  }
}

/**
 * The unacknowledged entries of one lease, one JSON line for each piece. Pieces that are to be joined share an
 * index, so whoever sends the file, however often, sends the same entries. It is made on the first write.
 */
export class SpoolFile {
  private readonly path: string;
  /** Comes after all that is in the file. */
  private readonly overflow = new Overflow();
  private descriptor?: number;
  private size = 0;
  private acknowledged = 0;
  private index = 0;
  /** The last entry, for as long as more may be joined to it. */
  private joinable?: { type: string; bytes: number };

  constructor(
    folder: string,
    readonly owner: SpoolOwner,
  ) {
    this.path = join(folder, `${owner.runId}_${owner.fence}_${owner.projectId}.jsonl`);
  }

  /** The files that an earlier process left in `folder`, for reading only. */
  static leftIn(folder: string): SpoolFile[] {
    return (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((name) => {
      const [, runId, fence, projectId] = FILE_NAME.exec(name) ?? [];
      if (!runId || !projectId) return [];
      const file = new SpoolFile(folder, { runId, fence: Number(fence), projectId });
      file.descriptor = fs.openSync(file.path, 'r+');
      file.size = fs.fstatSync(file.descriptor).size;
      return [file];
    });
  }

  get unsentBytes(): number {
    return this.unsentInFile + this.overflow.bytes;
  }

  private get unsentInFile(): number {
    return this.size - this.acknowledged;
  }

  /** Gives the number of bytes written. `isPiece` allows joining it to the entry before. */
  append(content: EntryContent, isPiece: boolean): number {
    const before = isPiece && this.joinable?.type === content.type ? this.joinable.bytes : Infinity;
    const joins = before + content.text.length <= JOINED_BYTES;
    const index = joins ? this.index : this.index + 1;
    const entry = { ...content, index, at: new Date().toISOString() };
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    if (this.overflow.bytes > 0 || !this.write(line)) {
      this.overflow.add({ ...entry, index: ++this.index }, line.length);
      this.joinable = undefined;
      return line.length;
    }
    this.size += line.length;
    this.index = index;
    this.joinable = isPiece ? { type: content.type, bytes: (joins ? before : 0) + line.length } : undefined;
    return line.length;
  }

  /** The oldest entries that are not acknowledged. */
  nextBatch(): Batch {
    if (this.descriptor === undefined || this.unsentInFile === 0)
      return this.overflow.oldest(BATCH_ENTRIES, BATCH_BYTES);
    const buffer = Buffer.alloc(Math.min(this.unsentInFile, BATCH_BYTES));
    fs.readSync(this.descriptor, buffer, 0, buffer.length, this.acknowledged);

    const entries: SpooledEntry[] = [];
    let lastEntryAt = 0;
    for (let at = 0, end; (end = buffer.indexOf('\n', at)) >= 0; at = end + 1) {
      const piece = parseLine(buffer.toString('utf8', at, end));
      const last = entries.at(-1);
      if (!piece) continue;
      if (last?.index === piece.index) {
        last.text += piece.text;
      } else {
        if (entries.length === BATCH_ENTRIES) return { entries, bytes: at };
        entries.push(piece);
        lastEntryAt = at;
      }
    }
    // The last entry may have more pieces past the end of the buffer.
    if (buffer.length < this.unsentInFile && entries.length > 1) {
      return { entries: entries.slice(0, -1), bytes: lastEntryAt };
    }
    this.joinable = undefined;
    return { entries, bytes: buffer.length };
  }

  acknowledge({ entries, bytes }: Batch): void {
    if (this.unsentInFile === 0) return this.overflow.drop(entries.length);
    this.acknowledged += bytes;
    if (this.unsentInFile > 0 || this.descriptor === undefined) return;
    fs.ftruncateSync(this.descriptor);
    this.size = this.acknowledged = 0;
  }

  /** Removes the file, unless it holds entries that the next runner must send. */
  close(): void {
    if (this.descriptor === undefined) return;
    fs.closeSync(this.descriptor);
    this.descriptor = undefined;
    if (this.unsentInFile === 0) fs.rmSync(this.path, { force: true });
  }

  /** Gives whether the disk took the whole line. */
  private write(line: Buffer): boolean {
    try {
      if (this.descriptor === undefined) {
        fs.mkdirSync(dirname(this.path), { recursive: true });
        this.descriptor = fs.openSync(this.path, 'w+', 0o600);
      }
      // Writing at a position lets the next line overwrite one that a full disk cut short.
      return fs.writeSync(this.descriptor, line, 0, line.length, this.size) === line.length;
    } catch {
      return false;
    }
  }
}
