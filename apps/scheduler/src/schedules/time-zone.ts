export const DAY_MS = 86_400_000;

/** An IANA zone. A "reading" is what its clocks show, written as if it were a time in UTC. */
export class TimeZone {
  private readonly format: Intl.DateTimeFormat;

  /** Throws a RangeError for a name that is not known. */
  constructor(name: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  }

  offsetAt(time: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(this.format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }

  /** When the clocks change, between two times with different offsets. */
  changeBetween(from: number, to: number): number {
    const offset = this.offsetAt(from);
    return firstWhere(from, to, (time) => this.offsetAt(time) !== offset);
  }

  /** When the clocks first show this reading, or jump over it. */
  firstReaching(reading: number): number {
    const byOldOffset = reading - this.offsetAt(reading - DAY_MS);
    const byNewOffset = reading - this.offsetAt(reading + DAY_MS);
    const shownAt = [byOldOffset, byNewOffset].find((time) => time + this.offsetAt(time) === reading);
    return shownAt ?? this.changeBetween(byNewOffset, byOldOffset);
  }
}

/** The first time after `from` at which `holds`, given that it does at `to` and does not at `from`. */
export function firstWhere(from: number, to: number, holds: (time: number) => boolean): number {
  let [low, high] = [from, to];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}
