import type { AgentDefinition } from '@muster/contracts';
import { eventually } from '@muster/testing';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Recorded } from '../rules/conversation';
import { type Answer, type Model, openModel } from './model';
import { toPrompt } from './prompt';

let respond: (response: ServerResponse) => void;
let requests: (Pick<IncomingMessage, 'url' | 'headers'> & { body: unknown })[];
let notes: string[];
let pieces: string[];
let env: Record<string, string>;

const server = createServer(async (request, response) => {
  requests.push({ url: request.url, headers: request.headers, body: await json(request) });
  respond(response);
});

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  requests = [];
  notes = [];
  refusals = [];
  pieces = [];
  env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy',
  };
});

const lines = (events: object[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const streaming =
  (...events: object[]) =>
  (response: ServerResponse) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines(events));
const failing = (status: number, error: object | string) => (response: ServerResponse) =>
  response.writeHead(status).end(JSON.stringify({ error }));
const sending = (body: string) => (response: ServerResponse) => response.end(body);
const chatAnswer = (delta: object) => streaming({ choices: [{ delta, finish_reason: 'stop' }] });

/** Asks for a first answer, or for the one after `previous` and a result for each of its calls. */
const ledger = {
  reserve: async () => ({ status: 'granted', isBudgeted: false }),
  record: async () => undefined,
};

let refusals: object[];
const holds = {
  ask: async (operation: string, input: object) => {
    if (operation !== 'reportRefusal') return { status: 'clear', isOnTrial: false };
    refusals.push(input);
    return 'waitSeconds' in input && input.waitSeconds
      ? { status: 'held', reason: 'Held.' }
      : { status: 'failed' };
  },
};

function ask(agent: AgentDefinition, previous?: Answer, stallMs?: number) {
  const place = { runId: 'run', position: 1, step: 1 };
  const messages: Recorded[] = [{ ...place, role: 'user', content: [{ type: 'text', text: 'Look.' }] }];
  if (previous) {
    const content = previous.content
      .filter((part) => part.type === 'tool-call')
      .map(
        ({ callId, toolName }) =>
          ({ type: 'tool-result', callId, toolName, output: 'Seen.', status: 'completed' }) as const,
      );
    messages.push({ ...place, ...previous, role: 'assistant' }, { ...place, role: 'tool', content });
  }
  return (openModel({ agent, env, cacheKey: 'session', stallMs, ledger, holds }) as Model).ask({
    prompt: toPrompt('Be brief.', messages),
    tools: [
      {
        name: 'look',
        description: 'Looks.',
        inputSchema: { type: 'object', properties: { at: { type: 'string' } } },
      },
    ],
    signal: new AbortController().signal,
    onText: (_, piece) => pieces.push(piece),
    onRetry: (note) => notes.push(note),
  });
}

describe('openai', () => {
  const agent = { provider: 'openai', model: 'gpt-5' } as const;

  it('speaks the Responses API, and sends its reasoning back', async () => {
    const reasoning = { type: 'reasoning', id: 'rs_1', encrypted_content: 'sealed' };
    const call = {
      type: 'function_call',
      id: 'fc_1',
      call_id: 'call_1',
      name: 'look',
      arguments: '{"at":"x"}',
      status: 'completed',
    };
    const usage = { input_tokens: 1000, input_tokens_details: { cached_tokens: 800 }, output_tokens: 10 };
    respond = streaming(
      ...[reasoning, call].flatMap((item, index) =>
        ['added', 'done'].map((stage) => ({
          type: `response.output_item.${stage}`,
          output_index: index,
          item,
        })),
      ),
      { type: 'response.completed', response: { usage } },
    );
    const answer = await ask(agent);
    await ask(agent, answer);

    expect(answer.usage).toMatchObject({
      inputTokens: 1000,
      cachedInputTokens: 800,
      costUsd: expect.closeTo(0.00045, 8),
    });
    expect(requests[1]).toMatchObject({
      url: '/v1/responses',
      headers: { authorization: 'Bearer dummy' },
      body: {
        store: false,
        prompt_cache_key: 'session',
        include: ['reasoning.encrypted_content'],
        tools: [{ name: 'look', strict: false }],
        input: [
          {},
          { role: 'user' },
          { type: 'reasoning', encrypted_content: 'sealed' },
          { type: 'function_call', call_id: 'call_1', arguments: '{"at":"x"}' },
          { type: 'function_call_output', call_id: 'call_1', output: 'Seen.' },
        ],
      },
    });
  });

  it('does not wait for credit to come back', async () => {
    respond = failing(429, { message: 'You exceeded your current quota.', code: 'insufficient_quota' });
    await expect(ask(agent)).rejects.toMatchObject({ failure: { reason: 'no_credit' } });
    expect(requests).toHaveLength(1);
    expect(refusals).toMatchObject([{ cause: 'no_credit' }]);
  });

  it('leaves a rate limit to a hold, which names the login and not the key', async () => {
    const headers = { 'x-ratelimit-remaining-tokens': '0', 'x-ratelimit-reset-tokens': '6m0s' };
    respond = (response) => response.writeHead(429, headers).end('{"error": {"message": "Slow down."}}');
    await expect(ask(agent)).rejects.toThrow(/Slow down.*Held/);
    expect(requests).toHaveLength(1);
    expect(refusals).toMatchObject([{ cause: 'rate_limit', waitSeconds: 360 }]);
    expect(JSON.stringify(refusals)).not.toContain('dummy');
  });
});

describe('google', () => {
  const agent = { provider: 'google', model: 'gemini-2.5-flash' } as const;

  it('speaks the Gemini API, and sends its thought signature back', async () => {
    const part = { functionCall: { name: 'look', args: { at: 'x' } }, thoughtSignature: 'signed' };
    respond = streaming({
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 10, totalTokenCount: 1010 },
    });
    const answer = await ask(agent);
    await ask(agent, answer);

    expect(answer.usage).toMatchObject({ totalTokens: 1010, costUsd: expect.closeTo(0.000325, 8) });
    expect(requests[1]).toMatchObject({
      url: '/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse',
      headers: { 'x-goog-api-key': 'dummy' },
      body: {
        contents: [{ role: 'user' }, { parts: [part] }, { parts: [{ functionResponse: { name: 'look' } }] }],
      },
    });
  });

  it('knows a bad key, though it comes as a 400', async () => {
    respond = failing(400, { code: 400, message: 'API key not valid.', status: 'INVALID_ARGUMENT' });
    await expect(ask(agent)).rejects.toMatchObject({
      failure: { reason: 'not_logged_in', message: expect.stringContaining('GEMINI_API_KEY') },
    });
  });
});

describe('openai-compatible', () => {
  const agent = { provider: 'openai-compatible', model: 'local' } as const;

  it('needs no key, asks for usage, and does without it', async () => {
    delete env.OPENAI_API_KEY;
    respond = chatAnswer({ content: 'Hello.' });
    expect(await ask(agent)).toEqual({ model: 'local', content: [{ type: 'text', text: 'Hello.' }] });
    expect(requests[0]!.headers.authorization).toBeUndefined();
    expect(requests[0]!.body).toMatchObject({ stream_options: { include_usage: true } });
  });

  it('passes text on before the answer has ended', async () => {
    respond = (response) => {
      response.write(lines([{ choices: [{ delta: { content: 'Hel' } }] }]));
      void eventually(() => expect(pieces).toEqual(['Hel'])).then(() =>
        response.end(lines([{ choices: [{ delta: { content: 'lo.' }, finish_reason: 'stop' }] }])),
      );
    };
    expect((await ask(agent)).content).toEqual([{ type: 'text', text: 'Hello.' }]);
  });

  const call = (id: string, input: unknown) => ({ id, function: { name: 'look', arguments: input } });
  const message = { content: 'Hello.', tool_calls: [call('a', '{"at":"x"}'), call('b', '{"at":"y"}')] };
  const withObjects = { ...message, tool_calls: [call('a', { at: 'x' }), call('b', { at: 'y' })] };
  const usage = { prompt_tokens: 5, completion_tokens: 2 };
  const unfinished = lines([{ choices: [{ delta: message }] }, { choices: [], usage }]);

  it.each([
    [
      'one JSON reply',
      JSON.stringify({ choices: [{ message, finish_reason: 'tool_calls' }], usage }, null, 2),
    ],
    [
      'a JSON reply with objects and no finish reason',
      JSON.stringify({ choices: [{ message: withObjects }], usage }),
    ],
    ['[DONE] with no finish reason', `${unfinished}data: [DONE]\n\n`],
    ['[DONE] with no blank line after it', `${unfinished}data: [DONE]`],
    ['arguments as an object', lines([{ choices: [{ delta: withObjects, finish_reason: 'stop' }], usage }])],
  ])('accepts %s', async (_, body) => {
    respond = sending(body);
    expect(await ask(agent)).toMatchObject({
      content: [
        { text: 'Hello.' },
        { callId: 'a', input: '{"at":"x"}' },
        { callId: 'b', input: '{"at":"y"}' },
      ],
      usage: { totalTokens: 7 },
    });
    expect(requests).toHaveLength(1);
  });

  it('keeps a finish reason that came before [DONE]', async () => {
    const events = [
      { choices: [{ delta: { content: 'H' }, finish_reason: 'length' }] },
      { choices: [{ delta: {} }] },
    ];
    respond = sending(`${lines(events)}data: [DONE]\n\n`);
    expect((await ask(agent)).purpose).toBe('token-limit');
  });

  it('shows an error that is plain text', async () => {
    respond = failing(404, 'model not found, try pulling it');
    await expect(ask(agent)).rejects.toThrow('(HTTP 404: model not found, try pulling it)');
  });

  it.each([
    ['is half a JSON reply', sending(JSON.stringify({ choices: [{ message }] }).slice(0, -9))],
    ['is cut within an event', sending(unfinished.slice(0, -9))],
    ['has nothing but [DONE]', sending('data: [DONE]\n\n')],
    [
      'carries an error before [DONE]',
      sending(`${unfinished}${lines([{ error: { message: 'Down.' } }])}data: [DONE]\n\n`),
    ],
    [
      'stalls',
      (response: ServerResponse) => response.write(lines([{ choices: [{ delta: { content: 'H' } }] }])),
    ],
    ['ends without saying why', streaming({ choices: [{ delta: { content: 'H' } }] })],
    ['carries an error', streaming({ error: { message: 'The upstream is down.' } })],
  ])('tries again when a stream %s', async (_, broken) => {
    respond = (response) => (requests.length === 1 ? broken : chatAnswer({ content: 'Hello.' }))(response);
    expect((await ask(agent, undefined, 500)).content).toEqual([{ type: 'text', text: 'Hello.' }]);
    expect(notes[0]).toContain('The answer from the model server broke off.');
  });
});

it.each(['', '/', '/v1', '/v1/'])('takes an ANTHROPIC_BASE_URL that ends in "%s"', async (ending) => {
  env.ANTHROPIC_BASE_URL += ending;
  respond = failing(401, {});
  await expect(ask({ provider: 'anthropic', model: 'm' })).rejects.toThrow('ANTHROPIC_API_KEY');
  expect(requests.map(({ url }) => url)).toEqual(['/v1/messages']);
});

it.each([
  ['anthropic', 'ANTHROPIC_API_KEY', ' '],
  ['openai', 'OPENAI_API_KEY', 'two\nlines'],
  ['google', 'GEMINI_API_KEY', undefined],
  ['openai-compatible', 'OPENAI_BASE_URL', undefined],
  ['openai-compatible', 'OPENAI_BASE_URL', 'localhost/v1'],
] as const)('says that %s needs %s when that is %j', (provider, name, value) => {
  const opened = openModel({ agent: { provider, model: 'm' }, env: { ...env, [name]: value }, cacheKey: '' });
  expect(opened).toEqual({ reason: 'not_logged_in', message: expect.stringContaining(name) });
});
