import { waitInResetHeaders, waitInText } from './stated-wait';

const now = Date.parse('2026-10-24T12:00:00Z');
const until = (time: string | Date) => new Date(time).getTime() - now;

it.each([
  ["You've hit your session limit · resets 5:40pm (Europe/Berlin)", until('2026-10-24T15:40Z')],
  ['Weekly limit reached · resets 10am (Asia/Seoul) · /upgrade', until('2026-10-25T01:00Z')],
  ['Your limit will reset at 12am (Etc/GMT+5).', until('2026-10-25T05:00Z')],
  // The clocks go back in the night between.
  ["You've hit your limit · resets 9am (Europe/Berlin)", until('2026-10-25T08:00Z')],
  ["You've hit your weekly limit · resets Oct 29, 3pm (America/Bogota)", until('2026-10-29T20:00Z')],
  ['resets Jan 2 at 3pm (UTC)', until('2027-01-02T15:00Z')],
  ['Claude AI usage limit reached|1792850400', 1_792_850_400_000 - now],
  ['Upgrade to Pro, or try again at Nov 1st, 2026 8:05 PM.', until(new Date(2026, 10, 1, 20, 5))],
  ["You've hit your usage limit. Try again in 1 day 2 hours 5 minutes.", 93_900_000],
  ['Please try again in 1m2.5s.', 62_500],
  ['Please try again in 250ms.', 250],
  ['{"retryDelay": "34s"}', 34_000],
  ['resets 11:58am (UTC)', undefined],
  ['resets 3pm (Nowhere/Land)', undefined],
  ['Try again later.', undefined],
])('reads the wait in %j', (text, wait) => {
  expect(waitInText(text, now)).toBe(wait);
});

it('waits for the allowances that are used up, and for no others', () => {
  const headers = {
    'anthropic-ratelimit-requests-remaining': '3',
    'anthropic-ratelimit-requests-reset': '2026-10-24T12:01:00Z',
    'anthropic-ratelimit-input-tokens-remaining': '0',
    'anthropic-ratelimit-input-tokens-reset': '2026-10-24T12:00:20Z',
  };
  expect(waitInResetHeaders(headers, now)).toBe(20_000);
  expect(waitInResetHeaders({ 'x-ratelimit-reset-tokens': '1s' }, now)).toBeUndefined();
});
