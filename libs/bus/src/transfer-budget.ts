import { MusterError } from '@muster/contracts';

export const MOST_BYTES = 256 * 1024 * 1024;
const MOST_BYTES_OF_ALL = 4 * MOST_BYTES;
const MOST_TRANSFERS = 64;

export interface Transfer {
  /** Counts bytes that have arrived. */
  add(bytes: number): void;
  end(): void;
}

const busy = (): MusterError =>
  new MusterError('unavailable', 'Too many large payloads are under way. Try again shortly.');

/** Bounds the memory that runners' large payloads take at one time: each runner's, and all together. */
export class TransferBudget {
  private readonly runners = new Map<string, { transfers: number; bytes: number }>();
  private bytes = 0;

  /** This and `add` throw `unavailable` past a limit. */
  begin(runnerId: string): Transfer {
    const use = this.runners.get(runnerId) ?? { transfers: 0, bytes: 0 };
    if (use.transfers >= MOST_TRANSFERS) throw busy();
    use.transfers++;
    this.runners.set(runnerId, use);
    let taken = 0;
    return {
      add: (bytes) => {
        if (use.bytes + bytes > MOST_BYTES || this.bytes + bytes > MOST_BYTES_OF_ALL) throw busy();
        taken += bytes;
        use.bytes += bytes;
        this.bytes += bytes;
      },
      end: () => {
        use.bytes -= taken;
        this.bytes -= taken;
        if (--use.transfers === 0) this.runners.delete(runnerId);
      },
    };
  }
}
