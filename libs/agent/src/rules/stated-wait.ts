const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: DAY };
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const AMOUNT =
  /(\d{1,9}(?:\.\d{1,12})?) ?(ms|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/gi;
/** "Try again in 2 hours 5 minutes", "Please retry in 3.5s", and Google's `"retryDelay": "34s"`. */
const SPAN = new RegExp(
  `(?:(?:try again|retry|resets?) (?:in|after) |retryDelay\\W{1,8})((?:${AMOUNT.source},? ?){1,4})`,
  'i',
);
/** Claude Code's "resets Oct 9, 2:30pm (Europe/Berlin)", and Codex's "try again at Oct 9th, 2026 2:30 PM". */
const CLOCK =
  /(?:resets?|try again)(?: at| on)? (?:(?<month>[a-z]{3}) (?<day>\d\d?)(?:st|nd|rd|th)?,?(?: (?<year>\d{4}),?)?(?: at)? )?(?<hour>\d\d?)(?::(?<minute>\d\d))?\s?(?<half>[ap])m(?: \((?<zone>[\w/+-]+)\))?/i;
const EPOCH = /limit reached\|(\d{10})\b/;

/** Of a text such as `6m0s` or `2 hours 5 minutes`. */
function lengthOf(span: string): number | undefined {
  const parts = [...span.toLowerCase().matchAll(AMOUNT)].map(
    ([, amount, unit = '']) => Number(amount) * (UNITS[unit] ?? UNITS[unit.charAt(0)] ?? 0),
  );
  return parts.length > 0 ? parts.reduce((sum, part) => sum + part) : undefined;
}

/** What a clock in that zone shows at an instant, as if it were a time in UTC. */
function shownAt(instant: number, timeZone: string | undefined): number {
  return Date.parse(`${new Date(instant).toLocaleString('sv-SE', { timeZone }).replace(' ', 'T')}Z`);
}

function untilClock(said: Record<string, string | undefined>, now: number): number {
  const { month, day, year, hour, minute = 0, half, zone } = said;
  const shown = shownAt(now, zone);
  const today = new Date(shown);
  const time =
    ((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0)) * HOUR + Number(minute) * MINUTE;
  const inYear = (value: number): number =>
    Date.UTC(value, MONTHS.indexOf(month?.toLowerCase() ?? ''), Number(day)) + time;
  const midnight = shown - (shown % DAY);
  const [first, next] = month
    ? [inYear(Number(year ?? today.getUTCFullYear())), inYear(Number(year ?? today.getUTCFullYear() + 1))]
    : [midnight + time, midnight + DAY + time];
  // A time that has only just passed is a reset that is late, and not the next day's or year's.
  const target = first > shown - (month ? 30 * DAY : HOUR) ? first : next;
  const guess = now + target - shown;
  // The clocks may change in between.
  return guess + target - shownAt(guess, zone) - now;
}

/** How long an error message says to wait, in milliseconds. A time with no zone is in this machine's. */
export function waitInText(text: string, now: number): number | undefined {
  const [epoch, span, clock] = [EPOCH.exec(text)?.[1], SPAN.exec(text)?.[1], CLOCK.exec(text)?.groups];
  try {
    const wait = epoch ? Number(epoch) * 1000 - now : span ? lengthOf(span) : clock && untilClock(clock, now);
    return wait && wait > 0 ? wait : undefined;
  } catch {
    return undefined; // No such time zone.
  }
}

/** Until the last of the used-up allowances is back. Anthropic gives times, and OpenAI lengths. */
export function waitInResetHeaders(
  headers: Record<string, string | undefined>,
  now: number,
): number | undefined {
  const waits = Object.entries(headers).flatMap(([name, value = '']) => {
    if (!/ratelimit-.*reset/.test(name) || headers[name.replace('reset', 'remaining')] !== '0') return [];
    const wait = /^\d{4}-/.test(value) ? Date.parse(value) - now : lengthOf(value);
    return wait && wait > 0 ? [wait] : [];
  });
  return waits.length > 0 ? Math.max(...waits) : undefined;
}
