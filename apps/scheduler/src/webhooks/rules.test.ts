import type { FeedEvent, Webhook } from '@muster/contracts';
import { whyRefused } from './address-guard';
import { bodyOf, isWanted } from './bodies';
import { RefusedTarget, resolveTarget } from './post';
import { judge, MAX_ATTEMPTS } from './retry';

// These check addresses alone, and open no socket.
describe('the address guard', () => {
  test.each(
    `127.0.0.1 127.255.0.9 0.0.0.0 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.7 100.64.0.1 224.0.0.1
     168.63.129.16 ::ffff:168.63.129.16
     255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1::`.split(
      /\s+/,
    ),
  )('refuses %s', (address) => expect(whyRefused(address, [])).toContain('An admin can allow it'));

  test.each(['172.15.255.255', '172.32.0.0', '100.128.0.1', '2600::1', '::ffff:172.32.0.0'])(
    'passes %s',
    (address) => expect(whyRefused(address, [])).toBeUndefined(),
  );

  test.each(['2130706433', '0x7f.1', '0177.0.0.1', '[::ffff:127.0.0.1]'])(
    'sees through the host %s',
    (host) =>
      expect(resolveTarget(new URL(`http://${host}/`), [], new AbortController().signal)).rejects.toThrow(
        RefusedTarget,
      ),
  );

  test('passes what an admin has allowed, and nothing beside it', () => {
    const passes = (address) => !whyRefused(address, ['10.1.0.0/16', '127.0.0.1', 'fd00::/64']);
    expect(['10.1.255.1', '::ffff:10.1.0.1', '127.0.0.1', 'fd00::9'].map(passes)).not.toContain(false);
    expect(['10.2.0.1', '127.0.0.2', '::1', 'fd00:0:0:1::9'].map(passes)).not.toContain(true);
  });
});

describe('an answer', () => {
  const now = Date.parse('2026-01-01T00:00:00Z');

  test('that fails is tried again ever later, and then given up', () => {
    const verdicts = Array.from({ length: MAX_ATTEMPTS }, (_, index) =>
      judge({ httpStatus: 500 }, index + 1, now),
    );
    expect(verdicts.map(({ retryInSeconds }) => retryInSeconds)).toEqual([
      2, 10, 60, 300, 1800, 7200, 18_000, 36_000, 0,
    ]);
    expect(verdicts.at(-1)?.status).toBe('failed');
  });

  test.each([
    ['120', 120],
    ['Thu, 01 Jan 2026 00:01:00 GMT', 60],
    ['999999999', 3600],
    ['soon', 2],
  ])('with Retry-After %s waits %d s', (retryAfter, seconds) =>
    expect(judge({ httpStatus: 429, retryAfter }, 1, now).retryInSeconds).toBe(seconds),
  );

  test('of 410 ends the delivery and the webhook', () => {
    expect(judge({ httpStatus: 410 }, 1, now)).toMatchObject({ status: 'failed', isGone: true });
  });
});

const notice = (type: string, severity: string, message = '') =>
  ({ type, projectId: 'p', data: { severity, message } }) as FeedEvent;

test('a webhook gets what it has chosen', () => {
  const wants = (fields: object, event: FeedEvent) =>
    isWanted(
      { projectId: null, events: null, format: 'standard', minSeverity: 'info', ...fields } as Webhook,
      event,
    );
  const done = notice('task_completion', 'info');
  const raw = notice('run.started', '');
  expect([wants({}, done), wants({ events: ['run.started'] }, raw)]).toEqual([true, true]);
  for (const fields of [
    { projectId: 'q' },
    { minSeverity: 'warning' },
    { format: 'slack' },
    { events: ['plan_finished'] },
  ])
    expect(wants(fields, done)).toBe(false);
  expect(wants({}, raw)).toBe(false);
});

test("in Slack, a user's text mentions nobody and hides no link", () => {
  expect(
    JSON.parse(bodyOf('slack', notice('agent_failure', 'critical', '<!channel> & <https://a.test|*bank*>'))),
  ).toMatchObject({
    text: '🚨 [p] &lt;!channel&gt; &amp; &lt;https://a.test|*bank*&gt;',
    mrkdwn: false,
  });
});
