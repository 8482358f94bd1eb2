const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;
/** Enough to outlast a limit that is counted by the minute. */
const TRIES_WHEN_LIMITED = 9;
const TRIES_WHEN_BROKEN = 7;

export interface Setback {
  /** `final` gets no second try. Nor does `overflow`, until the conversation is shorter. */
  kind: 'limited' | 'broken' | 'overflow' | 'final';
  retryAfterMs?: number;
}

/** How long a response asks its client to wait. The header names are in lower case. */
export function retryAfterMs(headers: Record<string, string | undefined>, now: number): number | undefined {
  const isNumber = (text: string): boolean => /^\s*\d+(\.\d+)?\s*$/.test(text);
  const { 'retry-after-ms': milliseconds = '', 'retry-after': after = '' } = headers;
  if (isNumber(milliseconds)) return Number(milliseconds);
  if (isNumber(after)) return Number(after) * 1000;
  const date = /[a-z]/i.test(after) ? Date.parse(after) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}

/** The wait after this many tries, or nothing if it is time to give up. `chance` is from 0 to 1. */
export function retryDelay(setback: Setback, tries: number, chance: number): number | undefined {
  const allowed = { limited: TRIES_WHEN_LIMITED, broken: TRIES_WHEN_BROKEN, overflow: 1, final: 1 };
  if (tries >= allowed[setback.kind]) return undefined;
  if (setback.retryAfterMs !== undefined)
    return setback.retryAfterMs <= LONGEST_RETRY_AFTER_MS ? Math.ceil(setback.retryAfterMs) : undefined;
  const delay = Math.min(FIRST_DELAY_MS * 2 ** (tries - 1), LONGEST_DELAY_MS);
  return Math.round(delay * (1 - chance / 4));
}
