import { LIMITS, type MessagePart, type Verdict, withDefaults } from '@muster/contracts';
import fc from 'fast-check';
import type { Question } from '../model/model';
import { ModelError } from '../model/model-error';
import {
  callsOf,
  isCompaction,
  isMail,
  isPrompt,
  lastMailNumber,
  type Recorded,
  resultsOf,
  textOf,
} from '../rules/conversation';
import type { AgentRun } from './agent-run';
import { runAgent } from './run-agent';

const say = (text: string): MessagePart[] => [{ type: 'text', text }];
const calls = (...inputs: string[]): MessagePart[] =>
  inputs.map((input, n) => ({ type: 'tool-call', callId: `call-${n}`, toolName: 'work', input }));
const definition = { name: 'work', description: '', inputSchema: {}, startsSubAgents: true };

/** A session whose record is a list. `script` is given the number of the step. */
function createSession(script: (step: number, question: Question) => MessagePart[]) {
  const record: Recorded[] = [];
  const asked: number[] = [];
  const worked: string[] = [];
  /** One lease, which is lost when it tries to store more than `writes` messages. */
  function lease(settings: Partial<AgentRun> = {}, writes = Infinity) {
    const { runId = 'first' } = settings;
    const call = async (input: unknown) => ({ text: String(worked.push(JSON.stringify(input))) });
    return runAgent({
      runId,
      prompt: 'Go.',
      systemPrompt: 'Be good.',
      maxSteps: undefined,
      history: [...record],
      model: {
        contextWindow: 1e6,
        async ask(question) {
          const step = record.at(-1)!.step + 1;
          asked.push(step);
          return { content: script(step, question) };
        },
      },
      tools: [{ ...definition, isReadOnly: false, call }],
      transcript: { add() {}, append() {}, endOf() {} },
      signal: new AbortController().signal,
      timeUp: new AbortController().signal,
      authority: { permissions: withDefaults({}, { isSupervisor: true }), folders: null },
      askPermission: async () => ({ status: 'allowed' }),
      mailbox: { check: async () => [], read: async () => [] },
      freeze: { isFrozen: false, thawed: async () => undefined },
      async store(message) {
        if (writes-- <= 0) throw new Error('Lost.');
        record.push({ ...message, runId });
      },
      reportSteps: async () => undefined,
      saveFiles: async () => undefined,
      mask: (text) => text,
      ...settings,
    });
  }
  return { record, asked, worked, lease };
}

it('repeats no recorded step and no tool call, wherever its leases are lost', async () => {
  const widths = fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 6 });
  const property = fc.asyncProperty(
    widths,
    fc.array(fc.nat(6)),
    fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined }),
    async (steps, losses, maxSteps) => {
      const { record, asked, worked, lease } = createSession((step, { areToolsOff }) => {
        const width = areToolsOff ? 0 : (steps[step - 1] ?? 0);
        return width
          ? calls(...Array.from({ length: width }, (_, n) => `{"n":"${step}.${n}"}`))
          : say('End.');
      });
      for (const writes of losses) await lease({ maxSteps }, writes).catch(() => undefined);
      const outcome = await lease({ maxSteps });
      const timesAsked = asked.length;

      expect(outcome).toMatchObject({
        status: steps.length >= (maxSteps ?? Infinity) ? 'paused' : 'completed',
        result: { summary: 'End.', steps: Math.min(steps.length, maxSteps ?? Infinity) + 1 },
      });
      expect(new Set(worked).size).toBe(worked.length);
      expect(record.filter(isPrompt)).toHaveLength(1);
      expect(record.flatMap(resultsOf)).toHaveLength(record.flatMap(callsOf).length);
      expect(record.map(({ position }) => position)).toEqual(record.map((_, index) => index + 1));
      expect(await lease({ maxSteps }, 0)).toEqual(outcome);
      expect(asked).toHaveLength(timesAsked);
    },
  );
  await fc.assert(property, { seed: 1 });
});

describe('a call that needs a permission', () => {
  const WAITING: Verdict = { status: 'waiting', waitingFor: 'A person.' };

  /** Its input names the file that it deletes or reads. */
  function fileTool(done: string[]) {
    type Input = { deletes?: string; reads?: string };
    const examine = async (input: unknown) => {
      const { deletes, reads } = input as Input;
      const request = { operation: 'delete_file' as const, parameters: { path: deletes } };
      return deletes ? { path: deletes, request } : { path: reads };
    };
    const call = async (input: unknown) => ({
      text: String(
        done.push(
          Object.entries(input as Input)
            .flat()
            .join(' '),
        ),
      ),
    });
    return [{ ...definition, isReadOnly: false, examine, call }];
  }

  it('holds up only the later calls on its file, and runs once it is allowed', async () => {
    const step = calls('{"deletes":"a"}', '{"reads":"a"}', '{"reads":"b"}', '{"deletes":"c"}');
    const { record, lease } = createSession((n) => (n === 1 ? step : say('End.')));
    const done: string[] = [];
    const tools = fileTool(done);

    expect(await lease({ tools, askPermission: async () => WAITING })).toMatchObject({ status: 'suspended' });
    expect(done).toEqual(['reads b']);
    await lease({
      tools,
      askPermission: async ({ parameters }) =>
        parameters.path === 'a' ? { status: 'allowed' } : { status: 'denied', reason: 'Keep it.' },
    });
    expect(done).toEqual(['reads b', 'deletes a', 'reads a']);
    expect(record.flatMap(resultsOf)).toContainEqual(
      expect.objectContaining({ status: 'failed', output: 'Not run: Keep it.' }),
    );
  });

  it('runs exactly once, wherever leases are lost after the asking', async () => {
    const leases = fc.array(fc.record({ writes: fc.nat(4), isAnswered: fc.boolean() }));
    const property = fc.asyncProperty(leases, async (losses) => {
      const paths = ['a', 'b', 'a/c'];
      const step = calls(...paths.map((deletes) => JSON.stringify({ deletes })));
      const { lease } = createSession((n) => (n === 1 ? step : say('End.')));
      const done: string[] = [];
      const tools = fileTool(done);
      await lease({ tools, askPermission: () => Promise.reject(new Error('Lost.')) }).catch(() => undefined);
      for (const { writes, isAnswered } of losses)
        await lease({ tools, ...(!isAnswered && { askPermission: async () => WAITING }) }, writes).catch(
          () => undefined,
        );

      expect(await lease({ tools })).toMatchObject({ status: 'completed' });
      expect(done.sort()).toEqual(paths.map((path) => `deletes ${path}`).sort());
    });
    await fc.assert(property, { seed: 1 });
  });

  it('is not run by a run that resumes the one that asked', async () => {
    const { record, lease } = createSession((n) => (n === 1 ? calls('{"deletes":"a"}') : say('End.')));
    const done: string[] = [];
    await lease({ tools: fileTool(done), askPermission: async () => WAITING });
    await lease({ tools: fileTool(done), runId: 'second' });
    expect(done).toEqual([]);
    expect(record.flatMap(resultsOf)).toMatchObject([
      { status: 'failed', output: expect.stringContaining('Not run') },
    ]);
  });

  it('is refused if it holds a secret', async () => {
    const { record, lease } = createSession((n) => (n === 1 ? calls('{"deletes":"hush"}') : say('End.')));
    const askPermission = jest.fn();
    await lease({ tools: fileTool([]), askPermission, mask: (text) => text.replaceAll('hush', '***') });
    expect(askPermission).not.toHaveBeenCalled();
    expect(record.flatMap(resultsOf)).toMatchObject([{ output: expect.stringContaining('secret') }]);
  });
});

describe('a message that comes with the last answer', () => {
  function session() {
    const { record, asked, lease } = createSession((step) => say(`Answer ${step}.`));
    const read = async () =>
      asked.length > 0 && lastMailNumber(record, 'first') < 7 ? [{ number: 7, text: 'More.' }] : [];
    return { record, lease, mailbox: { check: read, read } };
  }

  it.each([2, 3, 4, 5])('is answered once, also if the lease is lost after %i writes', async (writes) => {
    const { record, lease, mailbox } = session();
    await lease({ mailbox }, writes).catch(() => undefined);
    expect(await lease({ mailbox })).toMatchObject({ status: 'completed' });
    expect(record.filter(isMail).map(textOf)).toEqual(['More.']);
    expect(record.at(-1)!.role).toBe('assistant');
  });

  it('is left unread by a run that has no step left for it', async () => {
    const { record, lease, mailbox } = session();
    expect(await lease({ mailbox, maxSteps: 1 })).toMatchObject({ status: 'completed' });
    expect(record.filter(isMail)).toEqual([]);
  });
});

it('starts no call while the fleet is paused, and makes it under the next lease if this one ends meanwhile', async () => {
  const stop = new AbortController();
  const freeze = { isFrozen: false, thawed: async () => void (freeze.isFrozen && stop.abort('shutdown')) };
  const { record, worked, lease } = createSession((step) => {
    freeze.isFrozen = true;
    return step === 1 ? calls('{}') : say('End.');
  });
  await lease({ freeze, signal: stop.signal });
  expect(worked).toEqual([]);
  await lease();
  expect(record.flatMap(resultsOf)).toMatchObject([{ status: 'completed' }]);
});

it('starts no tool call until its answer is committed', async () => {
  const { worked, lease } = createSession(() => calls('{}'));
  await expect(lease({}, 2)).rejects.toThrow('Lost.');
  expect(worked).toEqual([]);
});

it('ends a session at its last step, with a summary', async () => {
  const { asked, lease } = createSession((step, { areToolsOff }) =>
    areToolsOff ? say('So far.') : calls(`{"n":${step}}`),
  );
  await lease({ maxSteps: 300 });
  const paused = { status: 'paused', failure: { reason: 'session_limit' } };

  expect(await lease({ runId: 'second', maxSteps: 300 })).toMatchObject({
    ...paused,
    result: { summary: 'So far.' },
  });
  expect(await lease({ runId: 'third' })).toMatchObject(paused);
  expect(asked).toHaveLength(LIMITS.sessionSteps);
});

it.each([
  [
    'takes no notice of spacing or the order of keys',
    [['{"a":1,"b":2}'], ['{"b":2, "a":1}'], ['{ "a":1,"b":2}'], ['{"a":1,"b":2}']],
    'paused',
    2,
  ],
  [
    'starts counting again after another call',
    [['{}'], ['{}'], ['{}'], ['{"a":1}'], ['{}'], ['{}']],
    'completed',
    5,
  ],
  ['does not stop a model that has not seen the warning', [['{}', '{}', '{}', '{}', '{}']], 'completed', 2],
])('the guard against loops %s', async (_, steps, status, timesWorked) => {
  const { worked, lease } = createSession((step) =>
    steps[step - 1] ? calls(...steps[step - 1]!) : say('End.'),
  );
  expect(await lease()).toMatchObject({ status });
  expect(worked).toHaveLength(timesWorked);
});

it('makes a delegated call again under the same key, and does not call it unknown', async () => {
  const { record, asked, lease } = createSession((step) => (step === 1 ? calls('{}') : say('End.')));
  const keys: string[] = [];
  const delegate = async (_: unknown, key: string) =>
    keys.push(key) === 1 ? ('waiting' as const) : { text: 'Back.' };
  const tools = [{ ...definition, delegate }];

  expect(await lease({ tools })).toMatchObject({ status: 'suspended' });
  expect(await lease({ tools })).toMatchObject({ status: 'completed' });
  expect(keys).toEqual([keys[0], keys[0]]);
  expect(asked).toEqual([1, 2]);
  expect(record.flatMap(resultsOf)).toMatchObject([{ status: 'completed', output: 'Back.' }]);
});

it.each(['suspended', 'cancelled'])(
  'tells a resumed run that the sub-agents of a run that was %s are gone',
  async (status) => {
    const { record, lease } = createSession((step) => (step === 1 ? calls('{}') : say('End.')));
    const stop = new AbortController();
    const delegate = jest.fn(async () => {
      if (status === 'suspended') return 'waiting' as const;
      stop.abort('cancelled');
      return { text: 'Aborted.', isError: true };
    });
    const tools = [{ ...definition, delegate }];

    expect(await lease({ tools, signal: stop.signal })).toMatchObject({ status });
    expect(await lease({ tools, runId: 'second' })).toMatchObject({ status: 'completed' });
    expect(delegate).toHaveBeenCalledTimes(1);
    expect(record.flatMap(resultsOf)).toMatchObject([
      { output: expect.stringMatching(/cancelled with the earlier run.*may spawn them again/) },
    ]);
  },
);

it('fetches the results of a delegated call even if time is up', async () => {
  const { record, lease } = createSession((step) => (step === 1 ? calls('{}') : say('So far.')));
  await lease({ tools: [{ ...definition, delegate: async () => 'waiting' as const }] });
  const tools = [{ ...definition, delegate: async () => ({ text: 'Back.' }) }];

  expect(await lease({ tools, timeUp: AbortSignal.abort() })).toMatchObject({ status: 'paused' });
  expect(record.flatMap(resultsOf)).toMatchObject([{ status: 'completed', output: 'Back.' }]);
});

it('records a call that the timeout interrupted as unknown, and pauses even if no summary comes', async () => {
  const { record, lease } = createSession((step) => {
    if (step === 1) return [...say('Starting.'), ...calls('{}')];
    throw new ModelError({ reason: 'agent_unavailable', message: 'Down.' }, { kind: 'final' });
  });
  const clock = new AbortController();
  async function call(_: unknown, signal: AbortSignal) {
    clock.abort();
    return { text: '', isError: signal.aborted };
  }
  const outcome = await lease({ timeUp: clock.signal, tools: [{ ...definition, isReadOnly: true, call }] });

  expect(outcome).toMatchObject({
    status: 'paused',
    failure: { reason: 'timeout' },
    result: { summary: 'Starting.' },
  });
  expect(record.flatMap(resultsOf)).toMatchObject([{ status: 'unknown' }]);
});

it('masks what it stores, but not what a tool is given', async () => {
  const { record, worked, lease } = createSession((step) =>
    step === 1 ? calls('{"a":"hush"}') : say('End.'),
  );
  await lease({ mask: (text) => text.replaceAll('hush', '***') });
  expect(worked).toEqual(['{"a":"hush"}']);
  expect(JSON.stringify(record)).not.toContain('hush');
});

it('compacts to an excerpt when the model gives no summary', async () => {
  const { record, lease } = createSession(() => []);
  const answers = [
    { content: calls('{"a":"landmark"}'), usage: { totalTokens: 9000 } },
    { content: [] },
    { content: say('End.') },
  ];
  const outcome = await lease({ model: { contextWindow: 10_000, ask: async () => answers.shift()! } });

  expect(outcome).toMatchObject({ status: 'completed', result: { steps: 2 } });
  expect(textOf(record.find(isCompaction)!)).toContain('landmark');
});
