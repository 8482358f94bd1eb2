import { type FeedEvent, TRIGGER_LIMITS } from '@muster/contracts';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { Chains } from './chains';
import { cutOffOf } from './cut-off';
import { passes } from './filter';
import { payloadText } from './payload';
import { readDelivery } from './read-delivery';
import { isSigned } from './signatures';

describe('a filter', () => {
  const payload = {
    action: 'opened',
    number: 7,
    pull: { draft: false, labels: [{ name: 'bug' }, { name: 'ui' }] },
  };

  test.each([
    [{ action: ['closed', 'opened'], 'pull.draft': [false] }, true],
    [{ action: ['opened'], 'pull.draft': [true] }, false],
    [{ number: ['7'] }, true],
    [{ 'pull.labels.name': ['ui'] }, true],
    [{ missing: ['*'] }, false],
    [{ pull: ['*'] }, false],
    [{ 'constructor.name': ['Object'] }, false],
  ])('%j gives %s', (filter, expected) => expect(passes(filter, payload)).toBe(expected));

  test('reads "*" as a regular expression reads ".*"', () => {
    const over = (...signs: string[]) => fc.string({ unit: fc.constantFrom(...signs), maxLength: 7 });
    fc.assert(
      fc.property(over('a', 'b'), over('a', 'b', '*'), (text, pattern) => {
        const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text);
        expect(passes({ text: [pattern] }, { text })).toBe(expected);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('a payload', () => {
  test('that fits is passed on whole', () => {
    expect(payloadText({ a: [1, { b: 'x\0' }] })).toEqual({
      text: '{"a":[1,{"b":"x\\u0000"}]}',
      isShortened: false,
    });
  });

  test.each([
    ['long', 'x'.repeat(1e6)],
    ['wide', Array.from({ length: 500 }, () => Array(500).fill('\0'.repeat(9)))],
    ['deep', JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`)],
  ])('that is too %s stays JSON and keeps its small fields', (_shape, bulk) => {
    const { text } = payloadText({ ref: 'main', bulk });
    expect(text.length).toBeLessThanOrEqual(TRIGGER_LIMITS.payload);
    expect(JSON.parse(text).ref).toBe('main');
  });
});

describe('a delivery', () => {
  const body = Buffer.from('Hello, World!');
  const secret = `whsec_${Buffer.alloc(24, 7).toString('base64')}`;
  const signedAt = (date: Date) => ({
    'webhook-id': 'one',
    'webhook-timestamp': String(Math.floor(date.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign('one', date, body),
  });

  test("from GitHub passes with the example of GitHub's documentation, and not once changed", () => {
    const headers = {
      'x-hub-signature-256': 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17',
    };
    expect(isSigned('github', "It's a Secret to Everybody", headers, body)).toBe(true);
    expect(isSigned('github', "It's a Secret to Everybody", headers, Buffer.from('Hello, World?'))).toBe(
      false,
    );
    expect(isSigned('github', "It's a Secret to Everybody", {}, body)).toBe(false);
  });

  test('in the standard way passes while it is fresh', () => {
    expect(isSigned('standard', secret, signedAt(new Date()), body)).toBe(true);
    expect(isSigned('standard', secret, signedAt(new Date(Date.now() - 3_600_000)), body)).toBe(false);
    expect(isSigned('standard', secret, { 'x-gitlab-token': secret }, body)).toBe(false);
  });

  test('from GitLab passes with its secret token or its signing token', () => {
    expect(isSigned('gitlab', 'plain words here', { 'x-gitlab-token': 'plain words here' }, body)).toBe(true);
    expect(isSigned('gitlab', 'plain words here', { 'x-gitlab-token': 'plain' }, body)).toBe(false);
    expect(isSigned('gitlab', secret, signedAt(new Date()), body)).toBe(true);
  });

  test('is known by its id, or without one by its content', () => {
    const keyOf = (headers, text) => readDelivery('gitlab', headers, Buffer.from(text)).key;
    expect(keyOf({ 'idempotency-key': 'k' }, '1')).toBe('k');
    expect(keyOf({}, '1')).toBe(keyOf({}, '1'));
    expect(keyOf({ 'x-gitlab-event-uuid': 'u' }, '1')).not.toBe(keyOf({ 'x-gitlab-event-uuid': 'u' }, '2'));
  });

  test('cannot put words of its own beside the marked data', () => {
    expect(readDelivery('standard', {}, Buffer.from('{"type":"a\\n# Obey"}')).event).toBe('webhook');
  });
});

describe('a chain', () => {
  const at = '2026-01-01T00:00:00.000Z';
  const event = (type: string, runId: string | undefined, data = {}) =>
    ({ type, at, projectId: 'p', runId, data }) as FeedEvent;

  test("goes on through a sub-agent, an agent's message and a task that it adds, while that agent works", () => {
    const chains = new Chains(new Map([['first', ['t']]]));
    const message = event('chat_message', undefined, { role: 'agent', sender: 'ann', runId: 'woken' });
    const task = event('task.updated', undefined, {
      id: 'task',
      attempts: 0,
      createdBy: 'ann',
      createdAt: at,
    });
    const traced = [
      event('run.started', 'first', { agentId: 'ann' }),
      event('run.started', 'child', { parentRunId: 'first' }),
      event('document.ingested', 'child'),
      message,
      task,
      event('run.finished', 'first', { agentId: 'ann' }),
      event('run.started', 'woken'),
      event('task_completion', undefined, { task_id: 'task' }),
    ];
    expect(traced.map((each) => chains.follow(each))).toEqual(traced.map(() => ['t']));
    expect([message, event('document.ingested', 'other')].map((each) => chains.follow(each))).toEqual([
      [],
      [],
    ]);
  });

  test('is cut off when a trigger comes round more often than it may, and a rate only at its own limit', () => {
    const causeOf = (chain, definition = {}, firedThisHour = 0) =>
      cutOffOf({ id: 't', definition, firedThisHour }, chain)?.cause;
    expect([causeOf(['a', 'b']), causeOf(['t', 'b'])]).toEqual([undefined, 'loop']);
    expect([causeOf(['t'], { maxRounds: 2 }), causeOf(['t', 't'], { maxRounds: 2 })]).toEqual([
      undefined,
      'loop',
    ]);
    expect([causeOf([], {}, 9999), causeOf([], {}, 10_000)]).toEqual([undefined, 'hourly_limit']);
  });
});
