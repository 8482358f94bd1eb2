import type { HoldCause } from '@muster/contracts';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
/** A provider that asks for this long or longer is waited for by all work on the login, in a hold. */
const SHORTEST_HOLD_MS = 1000;
const TRIES = { limited: 4, unreachable: 7, broken: 7, overflow: 1, final: 1 };

export interface Setback {
  /** `final` gets no second try. Nor does `overflow`, until the conversation is shorter. */
  kind: keyof typeof TRIES;
  retryAfterMs?: number;
  /** Set if the fault lies with the login, so that other runs would meet it too. */
  cause?: HoldCause;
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

/** The wait after this many tries, or nothing if the run is not to try again by itself. `chance` is from 0 to 1. */
export function retryDelay(setback: Setback, tries: number, chance: number): number | undefined {
  if (tries >= TRIES[setback.kind]) return undefined;
  if (setback.retryAfterMs !== undefined)
    return setback.retryAfterMs < SHORTEST_HOLD_MS ? Math.ceil(setback.retryAfterMs) : undefined;
  const delay = Math.min(FIRST_DELAY_MS * 2 ** (tries - 1), LONGEST_DELAY_MS);
  return Math.round(delay * (1 - chance / 4));
}
