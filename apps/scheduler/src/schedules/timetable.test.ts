import fc from 'fast-check';
import { admit, sortDue } from './policies';
import { Timetable } from './timetable';

const HOUR = 3_600_000;
const at = Date.parse;
const iso = (time: number) => new Date(time).toISOString().replace('.000', '');
const table = (cron: string, timezone = 'UTC') => new Timetable({ cron, timezone });

function firings(timetable: Timetable, from: number, to: number) {
  const times: number[] = [];
  for (let time = timetable.next(from); time <= to; time = timetable.next(time)) times.push(time);
  return times;
}

test.each([
  ['0 9 * * *', '2027-01-01T09:00:00Z', 'At 09:00'],
  ['*/20 * * * * *', '2027-01-01T00:00:20Z', 'Every 20 seconds'],
  ['  0 9\t* * mon ', '2027-01-04T09:00:00Z', 'At 09:00, only on Monday'],
  ['0 0 * * 7', '2027-01-03T00:00:00Z', 'At 00:00, only on Sunday'],
  ['0 0 1 MAR *', '2027-03-01T00:00:00Z', 'At 00:00, on day 1 of the month, only in March'],
  ['0 0 1 * THU', '2027-01-07T00:00:00Z', expect.stringContaining('Thursday')],
  ['0 0 L 2 *', '2027-02-28T00:00:00Z', expect.stringContaining('last day')],
  ['0 0 29 2 *', '2028-02-29T00:00:00Z', expect.stringContaining('February')],
  ['0 0 * * SAT-SUN', '2027-01-02T00:00:00Z', 'At 00:00, Saturday through Sunday'],
  ['0 0 * * mon-sun', '2027-01-02T00:00:00Z', 'At 00:00, Monday through Sunday'],
  ['0 0 * * SUN-TUE', '2027-01-03T00:00:00Z', 'At 00:00, Sunday through Tuesday'],
  ['*/60 * * * *', '2027-01-01T01:00:00Z', 'Every 60 minutes'],
  ['@Daily', '2027-01-02T00:00:00Z', 'At 00:00'],
])('%s next fires at %s', (cron, next, words) => {
  expect([iso(table(cron).next(at('2027-01-01T00:00:00Z'))), table(cron).description]).toEqual([next, words]);
});

test.each(['SAT-SUN', '6-0'])('the days %s are both days of the weekend', (days) => {
  const times = firings(table(`0 0 * * ${days}`), at('2027-01-01'), at('2027-01-08'));
  expect(times.map(iso)).toEqual(['2027-01-02T00:00:00Z', '2027-01-03T00:00:00Z']);
});

test.each([
  ['* * * *', 'UTC', /cron: Give five fields.*has 4/],
  ['0 0 0 * * * 2030', 'UTC', /has 7/],
  ['61 * * * *', 'UTC', /61.*0-59/],
  ['*/0 * * * *', 'UTC', /cron: .*every 0/],
  ['*/90 * * * *', 'UTC', /step of 90 .* minute field/],
  ['*/90 * * * * *', 'UTC', /step of 90 .* second field/],
  ['0 1,2-23/36 * * *', 'UTC', /step of 36 .* hour field/],
  ['0 0 * * FUN', 'UTC', /cron: .*fun/i],
  ['H * * * *', 'UTC', /"H" is not supported/],
  ['@dayly', 'UTC', /Did you mean "@daily"/],
  ['0 0 30 2 *', 'UTC', /never fires/],
  ['0 0 31 2,4 *', 'UTC', /never fires/],
  ['@daily', 'Europe/Berlim', /timezone: .*Europe\/Berlin/],
])('refuses "%s" in %s', (cron, timezone, reason) => {
  expect(() => table(cron, timezone)).toThrow(reason);
});

test.each([
  ['30 2 * * *', '2027-03-27', ['2027-03-27T01:30:00Z', '2027-03-28T01:00:00Z', '2027-03-29T00:30:00Z']],
  ['30 2 * * *', '2027-10-30', ['2027-10-30T00:30:00Z', '2027-10-31T00:30:00Z', '2027-11-01T01:30:00Z']],
])('in Berlin, %s fires once a day from %s, when its hour is left out or repeated', (cron, day, times) => {
  expect(firings(table(cron, 'Europe/Berlin'), at(day), at(day) + 72 * HOUR).map(iso)).toEqual(times);
});

describe('around a change of the clocks', () => {
  // Changes at 02:00, at midnight, by half an hour, and by two hours.
  const changes = fc.constantFrom(
    ['America/New_York', '2027-03-14T07:00Z'],
    ['America/New_York', '2027-11-07T06:00Z'],
    ['America/Santiago', '2027-04-04T03:00Z'],
    ['America/Santiago', '2027-09-05T04:00Z'],
    ['Australia/Lord_Howe', '2027-04-03T15:00Z'],
    ['Australia/Lord_Howe', '2027-10-02T15:30Z'],
    ['Antarctica/Troll', '2027-03-28T01:00Z'],
    ['Antarctica/Troll', '2027-10-31T01:00Z'],
  );
  const minutes = fc.integer({ min: 0, max: 59 });
  const nightHours = fc.constantFrom(23, 0, 1, 2, 3);
  const options = { seed: 7, numRuns: 100 };

  test('a daily job fires once for each day, at its time or as the clocks jump over it', () => {
    const property = fc.property(changes, minutes, nightHours, ([timeZone, change], minute, hour) => {
      const times = firings(
        table(`${minute} ${hour} * * *`, timeZone),
        at(change) - 60 * HOUR,
        at(change) + 60 * HOUR,
      );
      const readings = times.map((time) => new Date(time).toLocaleString('sv-SE', { timeZone }));
      const days = readings.map((reading) => at(reading.slice(0, 10)) / (24 * HOUR));
      expect(days).toEqual([0, 1, 2, 3, 4].map((step) => days[0]! + step));
      const wanted = [hour, minute, 0].map((part) => String(part).padStart(2, '0')).join(':');
      expect(
        readings.filter((reading, index) => !reading.endsWith(wanted) && times[index] !== at(change)),
      ).toEqual([]);
    });
    fc.assert(property, options);
  });

  test('a job for every hour keeps its rhythm', () => {
    const property = fc.property(changes, ([zone, change]) => {
      const times = firings(table('*/15 * * * *', zone), at(change) - 3 * HOUR, at(change) + 3 * HOUR);
      expect(times).toEqual(times.map((_, index) => at(change) - 3 * HOUR + ((index + 1) * HOUR) / 4));
      expect(times).toHaveLength(24);
    });
    fc.assert(property, { ...options, numRuns: 30 });
  });

  test('a scheduler that starts at any moment finds the same firings as one that never stopped', () => {
    const hours = fc.oneof(nightHours, fc.constantFrom('*', '0-3', '*/2'));
    const moments = fc.integer({ min: -3 * HOUR, max: 3 * HOUR });
    const property = fc.property(changes, minutes, hours, moments, ([zone, change], minute, hour, moment) => {
      const timetable = table(`${minute} ${hour} * * *`, zone);
      const all = firings(timetable, at(change) - 30 * HOUR, at(change) + 30 * HOUR);
      const now = at(change) + moment;
      expect(timetable.next(now)).toBe(all.find((time) => time > now));
      expect(timetable.last(all[0]!, now)).toBe(all.findLast((time) => time <= now));
    });
    fc.assert(property, options);
  });
});

describe('what is due', () => {
  const first = at('2027-01-01T09:00:00Z');
  const daily = table('0 9 * * *');

  test('a firing is on time for a minute, and then follows the policy', () => {
    expect(sortDue(daily, 'skip', first, first + 60_000)).toMatchObject({
      missed: undefined,
      firings: [first],
    });
    expect(sortDue(daily, 'skip', first, first + 60_001)).toMatchObject({
      missed: { count: 1 },
      firings: [],
    });
    expect(sortDue(daily, 'once', first, first + 73 * HOUR)).toEqual({
      missed: { from: first, through: first + 48 * HOUR, count: 3 },
      firings: [first + 72 * HOUR],
      isCatchUp: true,
      next: first + 96 * HOUR,
    });
  });

  test('a year of missed seconds is one entry', () => {
    const now = first + 8760 * HOUR;
    const { missed, firings } = sortDue(table('* * * * * *'), 'once', first, now);
    expect([missed, firings.length]).toEqual([{ from: first, through: now - 4000, count: 1000 }, 4]);
  });

  test('however the scheduler wakes, each time is fired or missed exactly once', () => {
    const naps = fc.array(fc.integer({ min: 1, max: 200_000 }), { maxLength: 8 });
    const crons = fc.constantFrom('* * * * * *', '*/7 * * * * *', '*/2 * * * *');
    const property = fc.property(crons, fc.constantFrom('once', 'skip'), naps, (cron, policy, naps) => {
      const timetable = table(cron);
      const seen: number[] = [];
      let [now, next] = [first - 1, first];
      for (const nap of naps) {
        if ((now += nap) < next) continue;
        const due = sortDue(timetable, policy, next, now);
        const missed = due.missed ? firings(timetable, due.missed.from - 1, due.missed.through) : [];
        expect(missed).toHaveLength(due.missed?.count ?? 0);
        if (policy === 'once') expect(due.firings).not.toEqual([]);
        seen.push(...missed, ...due.firings);
        next = due.next;
      }
      expect(seen).toEqual(firings(timetable, first - 1, now));
    });
    fc.assert(property, { seed: 7, numRuns: 20 });
  });

  test.each([
    ['skip', ['start', 'overlap', 'overlap', 'overlap']],
    ['queue', ['start', 'queue', 'queue', 'too_many']],
    ['allow', ['start', 'start', 'start', 'too_many']],
  ] as const)('%s bounds what is open', (policy, verdicts) => {
    expect([0, 1, 9, 10].map((open) => admit(policy, open))).toEqual(verdicts);
  });
});
