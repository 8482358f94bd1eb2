import { createHash } from 'node:crypto';

/** Choices that depend only on the seed. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    const bits = createHash('sha256').update(`${this.seed}/${this.draws++}`).digest().readUInt32BE();
    return least + Math.floor((bits / 2 ** 32) * (most - least + 1));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
