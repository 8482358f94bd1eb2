import { openCoder } from '@muster/coder';
import { MusterError } from '@muster/contracts';
import { type CoderStandIn, type CoderStandInOptions, eventually, startCoderStandIn } from '@muster/testing';
import { createCoderExecutor, takeCoder } from '.';
import { createTestRun, createTestSession } from '../testing/test-run';
import { judgeTurn } from './judge-turn';

let server: CoderStandIn;
afterEach(() => server?.close());

function script(input: string) {
  if (input.startsWith('Hang')) return undefined;
  return input.startsWith('Fail') ? new Error('No model') : `Done: ${input.split('\n')[0]}`;
}

/** A session, with the little of a stack that its leases ask for. */
async function openSession(options: CoderStandInOptions, coder = {}) {
  server = await startCoderStandIn({ ...options, script });
  const execute = createCoderExecutor(openCoder(server), { pollMs: 2 });
  const session = createTestSession();
  const stack = { mail: [], messages: [], fence: 1 };
  function lease(prompt: string, { runNumber = 1, ...more } = {}) {
    const { fence } = stack;
    const runId = `run-${runNumber}`;
    const ask = async (operation, input) => {
      if (fence !== stack.fence) throw new MusterError('stale_lease', 'The lease has ended.');
      if (operation === 'appendMessages')
        stack.messages.push(...input.messages.map((one) => ({ ...one, runId })));
      return { mail: stack.mail, messages: [...stack.messages], hasMore: false };
    };
    const assignment = { runId, fence, work: { kind: 'prompt', prompt }, agent: { coder }, ...more };
    const run = createTestRun('/nowhere', { ...assignment, session: { ...session, runNumber } }, ask);
    const working = () =>
      eventually(() => expect(run.textOf('note')).toMatch(/Coder: (running|\w+\/working, R)/));
    return { ...run, working, outcome: execute(run.context) };
  }
  return { stack, lease };
}

const live = () => [...server.tasks, ...server.chats.filter((chat) => !chat.archived)];
const countOf = (route: RegExp) =>
  server.calls.filter(({ method, path }) => route.test(`${method} ${path}`)).length;
const CREATE = /POST .*(tasks\/me|chats)$/;
const SEND = /POST .*(send|messages)$/;

describe.each([{ tasks: 'early' }, { tasks: 'stable' }, { chats: '/api/v2' }] as const)(
  'with %j',
  (options) => {
    it('completes a run through lost answers and an outage, with one task and each input once', async () => {
      const { lease, stack } = await openSession(options);
      stack.mail.push({ number: 1, text: 'And the docs' });
      server.failNext('lost', CREATE);
      server.failNext('lost', SEND);
      server.failNext(503, /GET .*(logs|messages)$/);
      const run = lease('Fix it');
      expect(await run.outcome).toMatchObject({
        status: 'completed',
        result: { summary: 'Done: And the docs' },
      });
      expect(run.textOf('message')).toMatch(/Done: Fix it\nDone: And the docs\n$/);
      expect(run.entries.filter(({ type }) => type === 'prompt')).toHaveLength(2);
      expect(run.waits).toContainEqual(expect.stringContaining('503'));
      expect([countOf(CREATE), countOf(SEND), live()]).toEqual([1, 1, []]);
    });

    it('leaves the task to the next lease, which repeats no message', async () => {
      const { lease, stack } = await openSession(options);
      stack.mail.push({ number: 1, text: 'Hang on' });
      const first = lease('Fix it');
      await eventually(() => expect(JSON.stringify(stack.messages)).toContain('Hang on'));
      first.abort('lease_lost');
      await first.outcome;
      stack.fence = 2;
      const second = lease('Fix it');
      await second.working();
      live()[0].answer('At last');
      expect(await second.outcome).toMatchObject({ status: 'completed', result: { summary: 'At last' } });
      expect([countOf(CREATE), countOf(SEND), live()]).toEqual([1, 1, []]);
    });

    it.each(['cancelled', 'timeout'] as const)('cleans up when the run is stopped: %s', async (reason) => {
      const run = (await openSession(options)).lease('Hang');
      await run.working();
      server.failNext(409, /DELETE|PATCH/);
      run.abort(reason);
      await run.outcome;
      expect(live()).toEqual([]);
    });

    it("fails with the agent's reason", async () => {
      const { outcome } = (await openSession(options)).lease('Fail');
      expect((await outcome).failure).toEqual({
        reason: 'agent_error',
        message: expect.stringContaining('No model'),
      });
      expect(live()).toEqual([]);
    });

    it('goes on in a kept task when the run is resumed', async () => {
      const { lease } = await openSession(options, { keep: true });
      await lease('One').outcome;
      const second = lease('Two', { runNumber: 2 });
      expect((await second.outcome).result.summary).toBe('Done: Two');
      expect(second.textOf('message')).toBe('Done: Two\n');
      expect([countOf(CREATE), live().length]).toEqual([1, 1]);
    });
  },
);

it("does not delete its successor's task when its lease has ended unnoticed", async () => {
  const { lease, stack } = await openSession({ tasks: 'stable' });
  const run = lease('Hang');
  await run.working();
  stack.fence = 2;
  server.tasks[0].answer('Done');
  await expect(run.outcome).rejects.toMatchObject({ code: 'stale_lease' });
  expect(live()).toHaveLength(1);
});

it.each([
  ['idle', { quietPolls: 0 }, undefined],
  ['idle', { quietPolls: 1 }, 'answered'],
  ['idle', { quietPolls: 29, hasReported: false }, undefined],
  ['idle', { quietPolls: 30, hasAnswered: false }, 'empty_turn'],
  ['error', { quietPolls: 1, hasReported: false }, undefined],
  ['stopped', { quietPolls: 0 }, 'agent_error'],
  ['running', { quietPolls: 899 }, undefined],
  ['offline', { quietPolls: 900 }, 'agent_unavailable'],
  ['busy', { quietPolls: 900 }, undefined],
])('judges a turn that is %s with %j as %s', (status, signs, expected) => {
  const verdict = judgeTurn({ status }, { hasReported: true, hasAnswered: true, ...signs });
  expect(verdict?.reason ?? verdict).toBe(expected);
});

it("says that a plan's repository is not used, and names a bad token or template", async () => {
  const { lease } = await openSession({ tasks: 'stable' }, { template: 'none' });
  server.failNext(401);
  expect((await lease('Go').outcome).failure.reason).toBe('not_logged_in');
  const run = lease('Go', { workspace: {} });
  expect((await run.outcome).failure.message).toContain('no template "none"');
  expect(run.textOf('note')).toContain('nothing that it changes is merged');
});

it("keeps Coder's login out of the environment that tasks draw on", () => {
  const { coder, env } = takeCoder({
    CODER_URL: 'http://127.0.0.1:1',
    CODER_SESSION_TOKEN: 'abc',
    HOME: '/h',
  });
  expect([coder.url, env]).toEqual(['http://127.0.0.1:1', { HOME: '/h' }]);
});
