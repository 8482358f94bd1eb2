import type { SpooledEntry } from '@muster/contracts';

/** The entries that a full disk has refused, oldest first. They are lost if the runner dies. */
export class Overflow {
  private readonly held: { entry: SpooledEntry; bytes: number }[] = [];
  bytes = 0;

  add(entry: SpooledEntry, bytes: number): void {
    this.held.push({ entry, bytes });
    this.bytes += bytes;
  }

  oldest(mostEntries: number, mostBytes: number): { entries: SpooledEntry[]; bytes: number } {
    const batch = { entries: [] as SpooledEntry[], bytes: 0 };
    for (const { entry, bytes } of this.held.slice(0, mostEntries)) {
      if (batch.bytes + bytes > mostBytes) break;
      batch.entries.push(entry);
      batch.bytes += bytes;
    }
    return batch;
  }

  drop(count: number): void {
    for (const { bytes } of this.held.splice(0, count)) this.bytes -= bytes;
  }
}
