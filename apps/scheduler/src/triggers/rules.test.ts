import { type FeedEvent, TRIGGER_LIMITS } from '@muster/contracts';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { handedOver } from '../launches/hand-over';
import { Chains } from './chains';
import { cutOffOf } from './cut-off';
import { passes } from './filter';
import { isHeard } from './hearing';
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

test.each([
  [null, true],
  [['q', 'p'], true],
  [['q'], false],
])('a runner that serves %j is heard of in the project p: %s', (projects, expected) => {
  const hears = (type, data) =>
    isHeard({ afterSeq: 0, projectId: 'p', eventTypes: [type] }, { seq: 1, type, data });
  expect(hears('runner.connected', { projects })).toBe(expected);
  expect(hears('agent_disconnected', { metadata: { projects } })).toBe(expected);
});

test("an heir takes each of an agent's places in a plan, and no command", () => {
  const planOf = (agent) => ({
    type: 'plan',
    agentId: 'other',
    plan: { tasks: [{ agent }, { agent: 'other' }, {}], defaults: { agent }, repair: { agent } },
  });
  const departure = { agentId: 'ann', heirId: 'bob' };
  expect(handedOver(planOf('ann'), departure)).toEqual(planOf('bob'));
  expect(handedOver(planOf('ann'), { agentId: 'ann', heirId: null })).toBeUndefined();
  expect(handedOver({ type: 'command', agentId: 'ann' }, departure)).toBeUndefined();
});

describe('a chain', () => {
  const at = '2026-01-01T00:00:00.000Z';
  const event = (type: string, runId: string | undefined, data = {}) =>
    ({ type, at, projectId: 'p', runId, data }) as FeedEvent;

  const message = (from: string, to: string) =>
    event('chat_message', from, { role: 'agent', sender: 'ann', runId: to });

  test('goes on through a sub-agent, a message, and a task or an agent that a run adds', () => {
    const chains = new Chains(new Map([['first', ['t']]]));
    const traced = [
      event('run.started', 'child', { parentRunId: 'first' }),
      event('document.ingested', 'child'),
      event('agent.saved', 'child'),
      message('first', 'woken'),
      event('run.started', 'woken'),
      { ...event('task.updated', 'woken', { id: 'task' }), planId: 'of a person' },
      event('run.started', 'worker', { labels: { taskId: 'task' } }),
      event('task_completion', undefined, { task_id: 'task' }),
    ];
    expect(traced.map((each) => chains.follow(each))).toEqual(traced.map(() => ['t']));
  });

  test('belongs to a run, whatever the other runs of its agent do', () => {
    const chains = new Chains(
      new Map([
        ['fired', ['t']],
        ['also fired', ['u']],
      ]),
    );
    for (const runId of ['fired', 'also fired', 'unrelated'])
      chains.follow(event('run.started', runId, { agentId: 'ann' }));
    expect(chains.follow(message('unrelated', 'a'))).toEqual([]);
    chains.follow(event('run.finished', 'also fired', { agentId: 'ann' }));
    expect(chains.follow(message('fired', 'b'))).toEqual(['t']);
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
