/** A process is sampled for these. */
export interface Sample {
  megabytes: number;
  sockets: number;
  descriptors: number;
}

export interface Trend {
  /** The medians of each quarter of the soak. */
  quarters: Sample[];
  /** What grew by more than its allowance. */
  grew: string[];
}

/** A heap breathes, and pools open and close their connections. */
const ALLOWED: Record<keyof Sample, (before: number) => number> = {
  megabytes: (before) => Math.max(before * 0.1, 10),
  sockets: () => 5,
  descriptors: () => 8,
};

function medianOf(samples: Sample[], field: keyof Sample): number {
  return samples.map((sample) => sample[field]).sort((a, b) => a - b)[samples.length >> 1] ?? 0;
}

/** Compares the last quarter with the second. In the first, code is still being loaded and caches fill. */
export function trendOf(samples: Sample[]): Trend {
  const quarter = (index: number): Sample => {
    const part = samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4);
    const median = (field: keyof Sample): number => medianOf(part, field);
    return { megabytes: median('megabytes'), sockets: median('sockets'), descriptors: median('descriptors') };
  };
  const [before, after] = [quarter(1), quarter(3)];
  const fields = Object.keys(ALLOWED) as (keyof Sample)[];
  return {
    quarters: [0, 1, 2, 3].map(quarter),
    grew: fields.filter((field) => after[field] - before[field] > ALLOWED[field](before[field])),
  };
}
