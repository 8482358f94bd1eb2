import { eventually, Sandbox, startStack, type TestStack } from '@muster/testing';
import { execa } from 'execa';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';

const EXECUTOR = `#!/usr/bin/env node
import { json } from 'node:stream/consumers';
const payload = await json(process.stdin);
const { AGENT_SESSION_ID: session_id, AGENT_ORCHESTRATOR_API_URL: url } = process.env;
const post = (path, body) => fetch(url + path, { method: 'POST', body: JSON.stringify({ session_id, ...body }) });
const known = (await (await fetch(url + '/sessions/' + session_id)).json()).session.executor_session_id;
const foreign = (await post('/bind', { session_id: 'other', executor_session_id: 'inner-2' })).status;
const withoutSecret = (await fetch(new URL(url).origin + '/sessions/' + session_id)).status;
await post('/bind', { executor_session_id: 'inner-1' });
if (payload.prompt === 'Hang' && payload.mode === 'start') {
  (await import('node:fs')).writeFileSync('hanging', '');
  await new Promise((resolve) => setTimeout(resolve, 60_000));
}
const keyLength = payload.agent_blueprint.mcp_servers.docs.headers.key.length;
const content = [{ type: 'text', text: JSON.stringify({ ...payload, known, foreign, withoutSecret, keyLength }) }];
await post('/events', { event_type: 'message', timestamp: 'now', role: 'assistant', content });
`;

const sandbox = new Sandbox();
let stack: TestStack;

async function call(
  method: string,
  path: string,
  body?: object,
  { token = stack.connection.token, signal = undefined } = {},
) {
  const response = await fetch(stack.connection.url + path, {
    method,
    signal,
    headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}
const get = async (path: string) => (await call('GET', path)).body;
const post = async (path: string, body: object = {}) => (await call('POST', path, body)).body;
const until = (read) =>
  eventually(async () => {
    const value = await read();
    if (!value) throw new Error(`Still not so: ${read}`);
    return value;
  }, 30_000);
const statusOf = async (run) => (await get(`/runs/${run.run_id}`)).status;
const tokenFor = async (name: string, projects?) =>
  (await stack.client.createToken({ name, role: 'runner', projects })).token;

/** A runner that takes only the runs of its own test. */
async function join({ token = stack.connection.token, tag = randomUUID(), ...fields } = {}) {
  const as = (method: string, path: string, body?: object, signal?) =>
    call(method, path, body, { token, signal });
  const identity = {
    hostname: tag,
    project_dir: '/work',
    executor_profile: 'coding',
    tags: [tag],
    require_matching_tags: true,
    ...fields,
  };
  const { runner_id } = (await as('POST', '/runner/register', identity)).body;
  const runner = {
    id: runner_id,
    tag,
    identity,
    as,
    poll: (signal?) => as('GET', `/runner/runs?runner_id=${runner_id}`, undefined, signal),
    next: () => until(async () => (await runner.poll()).body),
    report: async (run, verb: string, more = {}) =>
      (await as('POST', `/runner/runs/${run.run_id}/${verb}`, { runner_id, ...more })).status,
    start: (more = {}) =>
      post('/runs', { type: 'start_session', prompt: 'Work', additional_demands: { tags: [tag] }, ...more }),
    take: async () => {
      const { run } = await runner.next();
      expect(await runner.report(run, 'started')).toBe(200);
      return run;
    },
    emit: ({ session_id }, event) =>
      as('POST', `/sessions/${session_id}/events`, {
        session_id,
        timestamp: new Date().toISOString(),
        ...event,
      }),
    bind: ({ session_id }, more = {}) =>
      as('POST', `/sessions/${session_id}/bind`, {
        executor_session_id: 'x',
        hostname: identity.hostname,
        executor_profile: 'coding',
        ...more,
      }),
    answer: async (run, text: string) => {
      await runner.emit(run, { event_type: 'message', role: 'assistant', content: [{ type: 'text', text }] });
      await runner.emit(run, { event_type: 'session_stop', exit_code: 0, reason: 'completed' });
    },
  };
  return runner;
}

beforeAll(async () => {
  stack = await startStack(sandbox, ['--no-runner'], {
    MUSTER_LEASE_SECONDS: '6',
    RUNNER_POLL_TIMEOUT: '3',
    RUNNER_STALE_THRESHOLD: '5',
    RUN_NO_MATCH_TIMEOUT: '2',
  });
});

afterAll(async () => {
  await stack?.stop();
  sandbox.remove();
});

it("passes the specification's walk-through with curl", async () => {
  const curl = async (path: string, body?: object) => {
    const sent = body
      ? ['-X', 'POST', '-H', 'Content-Type: application/json', '-d', JSON.stringify(body)]
      : [];
    const login = ['-H', `Authorization: Bearer ${stack.connection.token}`];
    const { stdout } = await execa('curl', [
      '-q',
      '-fsS',
      '--noproxy',
      '*',
      ...login,
      ...sent,
      stack.connection.url + path,
    ]);
    return JSON.parse(stdout);
  };
  const registration = {
    hostname: 'test-machine',
    project_dir: '/tmp/test',
    executor_profile: 'coding',
    executor: {
      type: 'claude-code',
      command: 'executors/claude-code/ao-claude-code-exec',
      config: { permission_mode: 'bypassPermissions' },
    },
    tags: ['python', 'docker'],
    require_matching_tags: true,
  };
  const runner_id = `lnch_${createHash('sha256').update('test-machine:/tmp/test:coding').digest('hex').slice(0, 12)}`;
  expect(await curl('/runner/register', registration)).toEqual({
    runner_id,
    poll_endpoint: '/runner/runs',
    poll_timeout_seconds: 3,
    heartbeat_interval_seconds: 60,
  });
  expect(await call('POST', '/runner/register', registration)).toMatchObject({
    status: 409,
    body: { detail: { error: 'duplicate_runner', runner_id, executor_profile: 'coding' } },
  });
  expect((await curl('/runners')).runners).toMatchObject([{ ...registration, runner_id, status: 'online' }]);

  const untagged = await curl('/runs', { type: 'start_session', prompt: 'test', agent_name: 'simple-agent' });
  const tagged = await curl('/runs', {
    type: 'start_session',
    prompt: 'test',
    additional_demands: { tags: ['python'] },
  });
  expect(await statusOf(tagged)).toBe('pending');
  expect(await curl(`/runner/runs?runner_id=${runner_id}`)).toEqual({
    run: {
      run_id: tagged.run_id,
      type: 'start_session',
      session_id: expect.stringMatching(/^ses_[0-9a-f]{12}$/),
      agent_name: null,
      prompt: 'test',
      project_dir: null,
      parent_session_id: null,
      execution_mode: 'sync',
      demands: { tags: ['python'] },
      status: 'claimed',
      runner_id,
      error: null,
      created_at: expect.any(String),
      claimed_at: expect.any(String),
      started_at: null,
      completed_at: null,
      timeout_at: expect.any(String),
    },
  });
  expect(await get(`/runs/${untagged.run_id}`)).toMatchObject({
    status: 'pending',
    demands: null,
    timeout_at: null,
  });
  expect((await get('/runs?status=claimed')).runs).toMatchObject([{ run_id: tagged.run_id }]);
  expect(await post(`/runs/${untagged.run_id}/stop`)).toMatchObject({ status: 'stopped' });
});

describe('a session', () => {
  it.concurrent('starts, leaves a transcript, and resumes on its own host, folder and profile', async () => {
    const runner = await join();
    const neighbour = await join({ tag: runner.tag, project_dir: '/other' });
    const waiting = runner.next();
    const { session_id } = await runner.start();
    const { run } = await waiting;
    const binding = { executor_session_id: 'x-1', hostname: runner.tag, executor_profile: 'coding' };
    expect((await post(`/sessions/${session_id}/bind`, binding)).session).toMatchObject({
      ...binding,
      status: 'running',
    });
    await runner.emit(run, {
      event_type: 'post_tool',
      tool_name: 'Read',
      tool_input: { path: 'a' },
      tool_output: 'a\0b',
    });
    expect((await call('GET', `/sessions/${session_id}/result`)).status).toBe(400);
    await runner.answer(run, 'Forty-two');
    expect(await get(`/sessions/${session_id}/result`)).toEqual({ result: 'Forty-two' });
    expect((await get(`/sessions/${session_id}/events`)).events).toMatchObject([
      { event_type: 'post_tool', id: expect.any(Number) },
      { event_type: 'message' },
      { event_type: 'session_stop' },
    ]);

    // The runner looks at its processes once a second, so a resume can come before the report.
    const resumed = await post('/runs', { type: 'resume_session', session_id, prompt: 'More' });
    expect(await runner.report(run, 'completed')).toBe(200);
    expect(await runner.report(run, 'started')).toBe(200);
    expect(await statusOf(run)).toBe('completed');
    expect(await get(`/sessions/${session_id}/status`)).toEqual({ status: 'running' });
    expect((await neighbour.poll()).status).toBe(204);
    expect(await runner.take()).toMatchObject({
      run_id: resumed.run_id,
      type: 'resume_session',
      prompt: 'More',
      demands: { hostname: runner.tag, project_dir: '/work', executor_profile: 'coding' },
    });
    expect((await sandbox.muster(['logs', run.run_id])).stdout).toMatch(/→ Read.*\n← a.b\nForty-two/);

    expect((await call('DELETE', `/sessions/${session_id}`)).body.deleted).toEqual({
      session: true,
      events_count: 3,
      runs_count: 2,
    });
    expect(await get(`/sessions/${session_id}/status`)).toEqual({ status: 'not_existent' });
    expect(await runner.next()).toEqual({ stop_runs: [resumed.run_id] });
  });

  it.concurrent('takes its resumes one at a time, where its first run has gone', async () => {
    const runner = await join();
    const { session_id } = await runner.start();
    const resume = (prompt: string) => post('/runs', { type: 'resume_session', session_id, prompt });
    const [second, third] = [await resume('Second'), await resume('Third')];
    const first = await runner.take();
    const another = await runner.start();
    expect((await runner.take()).run_id).toBe(another.run_id);
    await runner.answer(first, 'One');
    expect(await statusOf(second)).toBe('pending');
    await runner.report(first, 'completed');
    expect(await runner.take()).toMatchObject({
      run_id: second.run_id,
      demands: { hostname: runner.tag, project_dir: '/work', tags: [runner.tag] },
    });
    await runner.report(second, 'failed', { error: 'Broke' });
    expect((await runner.take()).run_id).toBe(third.run_id);
    await runner.answer(third, 'Three');
    expect(await get(`/sessions/${session_id}/result`)).toEqual({ result: 'Three' });
  });

  it.concurrent('inherits no tag from a run that never started', async () => {
    const runner = await join();
    const { session_id } = await runner.start();
    await runner.report(await runner.take(), 'completed');
    const resume = { type: 'resume_session', session_id, prompt: 'More' };
    await post(
      `/runs/${(await post('/runs', { ...resume, additional_demands: { tags: ['typo'] } })).run_id}/stop`,
    );
    await post('/runs', resume);
    expect((await runner.take()).demands.tags).toEqual([runner.tag]);
  });

  it.concurrent("has a person's changes audited under its project, and not its runner's events", async () => {
    await stack.client.createProject({ id: 'audited', name: 'Audited' });
    const runner = await join({ token: await tokenFor('audited') });
    const { session_id, run_id } = await runner.start({ project_id: 'audited' });
    await runner.emit(await runner.take(), { event_type: 'session_start' });
    await post('/events', { session_id, event_type: 'session_start', timestamp: 't' });
    await post(`/runs/${run_id}/stop`);
    await call('DELETE', `/sessions/${session_id}`);
    const { items } = await stack.client.listAuditEntries({ projectId: 'audited', actor: 'admin' });
    expect(items.slice(0, 3).map(({ action }) => action)).toEqual([
      'deleteHttpSession',
      'stopHttpRun',
      'addHttpSessionEvent',
    ]);
    expect(
      (await stack.client.listAuditEntries({ actor: 'audited', action: 'addHttpSessionEvent' })).items,
    ).toEqual([]);
  });

  it.concurrent('is stopped once, whichever report comes first', async () => {
    const runner = await join();
    await runner.start();
    const run = await runner.take();
    const waiting = runner.next();
    expect(await post(`/sessions/${run.session_id}/stop`)).toMatchObject({
      run_id: run.run_id,
      status: 'stopping',
    });
    expect(await waiting).toEqual({ stop_runs: [run.run_id] });
    expect(await get(`/sessions/${run.session_id}/status`)).toEqual({ status: 'stopping' });
    const another = await runner.start();
    expect((await runner.next()).run.run_id).toBe(another.run_id);
    expect(await runner.report(run, 'failed', { error: 'Killed' })).toBe(200);
    expect(await runner.report(run, 'stopped', { signal: 'SIGTERM' })).toBe(200);
    expect(await statusOf(run)).toBe('stopped');
    expect(await get(`/sessions/${run.session_id}/status`)).toEqual({ status: 'stopped' });
    expect((await call('POST', `/runs/${run.run_id}/stop`)).status).toBe(400);
  });

  it.concurrent('hears of its children once it is idle, also of one that no runner took', async () => {
    const runner = await join();
    await runner.start();
    const parent = await runner.take();
    const asChild = { parent_session_id: parent.session_id, execution_mode: 'async_callback' };
    await runner.start(asChild);
    const child = await runner.take();
    await runner.answer(child, 'Found it');
    await runner.report(child, 'completed');
    const orphan = await runner.start({ ...asChild, additional_demands: { hostname: 'nowhere' } });
    await until(
      async () =>
        (await post('/runner/heartbeat', { runner_id: runner.id })) && (await statusOf(orphan)) === 'failed',
    );

    await runner.answer(parent, 'Waiting');
    await runner.report(parent, 'completed');
    const callback = await runner.take();
    expect(callback).toMatchObject({
      type: 'resume_session',
      session_id: parent.session_id,
      parent_session_id: null,
    });
    expect(callback.prompt).toContain(
      `### Child: ${child.session_id} (completed)\n\nFound it\n\n---\n\n### Child: ${orphan.session_id} (FAILED)\n\nNo matching runner available within timeout`,
    );

    await runner.start(asChild);
    await runner.report(await runner.take(), 'failed', { error: 'Broke' });
    await runner.report(callback, 'failed', { error: 'Broke too' });
    expect((await runner.take()).prompt).toContain('## Error\n\nBroke\n');
  });
});

describe('a run', () => {
  it.concurrent('is not lost to a poll that has hung up, nor to a runner that does not poll', async () => {
    const runner = await join();
    const other = await join({ tag: runner.tag, project_dir: '/other' });
    await runner.poll(AbortSignal.timeout(200)).catch(() => undefined);
    const { run_id } = await runner.start();
    expect((await other.next()).run.run_id).toBe(run_id);
  });

  it.concurrent(
    'is issued again when its claim gets no report, and the first runner is then fenced off',
    async () => {
      const slow = await join();
      const other = await join({ tag: slow.tag, project_dir: '/other' });
      await slow.start();
      const { run } = await slow.next();
      expect((await other.take()).run_id).toBe(run.run_id);
      expect(await slow.report(run, 'started')).toBe(409);
      expect(await slow.report(run, 'completed')).toBe(409);
      expect(await slow.next()).toEqual({ stop_runs: [run.run_id] });
      expect(await get(`/runs/${run.run_id}`)).toMatchObject({ status: 'running', runner_id: other.id });
    },
  );

  it.concurrent('comes as a start to any runner but the one that bound it', async () => {
    const first = await join();
    const second = await join({ tag: first.tag, project_dir: '/other' });
    await first.start();
    await first.bind(await first.take());
    await call('DELETE', `/runners/${first.id}?self=true`);
    expect((await second.next()).run.type).toBe('start_session');
    await call('DELETE', `/runners/${second.id}?self=true`);
    await post('/runner/register', second.identity);
    expect((await second.take()).type).toBe('start_session');
  });

  it.concurrent('fails at its deadline, and its runner is told to stop', async () => {
    const runner = await join();
    await stack.client.createProject({ id: 'hurry', name: 'Hurry' });
    await stack.client.createRun({ projectId: 'hurry', prompt: 'Quick', tags: [runner.tag], timeout: 2 });
    const run = await runner.take();
    expect(await runner.next()).toEqual({ stop_runs: [run.run_id] });
    await runner.report(run, 'completed');
    expect(await get(`/runs/${run.run_id}`)).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('within 2 s'),
    });
  });

  it.concurrent(
    "merges its agent's demands, in the agent's project, whatever that one's worker limit",
    async () => {
      const runner = await join();
      await stack.client.createProject({ id: 'small', name: 'Small', maxConcurrentWorkers: 1 });
      const demands = { executorProfile: 'coding', tags: [runner.tag] };
      await stack.client.createAgent({ projectId: 'small', id: 'picky', systemPrompt: 'Be picky.', demands });
      for (const prompt of ['One', 'Two']) {
        const additional_demands = { executor_profile: 'other', hostname: runner.tag };
        expect(await runner.start({ prompt, agent_name: 'picky', additional_demands })).toMatchObject({
          project_id: 'small',
        });
        expect((await runner.take()).demands).toEqual({
          hostname: runner.tag,
          executor_profile: 'coding',
          tags: [runner.tag],
        });
      }
      expect(await get('/agents/picky')).toMatchObject({
        name: 'picky',
        system_prompt: 'Be picky.',
        status: 'active',
      });
    },
  );

  it.concurrent('is not done again when its runner goes away, or never reports, after its turn', async () => {
    const [leaver, mute] = [await join(), await join()];
    for (const runner of [leaver, mute]) {
      await runner.start({ session_id: runner.tag });
      await runner.answer(await runner.take(), 'Done');
    }
    await call('DELETE', `/runners/${leaver.id}?self=true`);
    await mute.next();
    const runs = (await get('/runs?status=completed')).runs.map(({ session_id }) => session_id);
    expect(runs).toEqual(expect.arrayContaining([leaver.tag, mute.tag]));
  });

  it.concurrent("can be taken by Muster's own runner, whose profile names an executor program", async () => {
    sandbox.write('kit/executors/echo.mjs', EXECUTOR, 0o755);
    sandbox.write(
      'kit/profiles/echo.json',
      '\uFEFF{"type": "echo", "command": "executors/echo.mjs", "config": {"turns": 2, "api_key": "hunter2hunter2"},}',
    );
    sandbox.write(
      'config/agents/echoer/agent.json',
      '{"name": "echoer", "description": "Echoes", "tags": ["kit"], "demands": {"tags": ["echo"]}}',
    );
    sandbox.write('config/agents/echoer/agent.system-prompt.md', 'Echo.\r\n');
    sandbox.write(
      'config/agents/echoer/agent.mcp.json',
      '{"mcpServers": {"docs": {"type": "http", "url": "http://127.0.0.1:1/${AGENT_SESSION_ID}", "headers": {"key": "ten-digits"}}}}',
    );
    const profiles = ['--profiles-dir', 'kit/profiles'];
    const env = { MUSTER_TOKEN: await tokenFor('echo') };
    const startRunner = () =>
      sandbox.muster(
        ['runner', ...profiles, '--profile', 'echo', '--tags', 'echo', '--require-matching-tags'],
        { env },
      );
    let runner = startRunner();
    try {
      const [applied, listed, misspelt] = await Promise.all([
        sandbox.muster(['apply', 'config/agents', '--project', 'kit']),
        sandbox.muster(['runner', ...profiles, '--list-profiles']),
        sandbox.muster(['runner', ...profiles, '--profile', 'ehco']),
      ]);
      expect(applied.stdout).toContain('Project kit: 1 created.');
      expect(listed.stdout).toMatch(/echo +echo +executors\/echo.mjs\nclaude-code/);
      expect(misspelt).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining('Did you mean "echo"?'),
      });
      const listing = await until(async () =>
        (await get('/runners')).runners.find(({ executor }) => executor.type === 'echo'),
      );
      expect(listing.executor).toEqual({
        type: 'echo',
        command: 'executors/echo.mjs',
        config: { turns: 2, api_key: '***' },
      });

      const turn = async (
        type: string,
        { prompt = 'Hi', session_id = 'echoed', meanwhile = async () => {} } = {},
      ) => {
        const run = await post('/runs', { type, prompt, agent_name: 'echoer', session_id });
        await meanwhile();
        await until(async () => (await get(`/runs/${run.run_id}`)).completed_at);
        return JSON.parse((await get(`/sessions/${session_id}/result`)).result);
      };
      expect(await turn('start_session')).toMatchObject({
        schema_version: '2.1',
        mode: 'start',
        session_id: 'echoed',
        prompt: 'Hi',
        project_dir: sandbox.work,
        executor_config: { turns: 2, api_key: '***' },
        agent_blueprint: {
          name: 'echoer',
          system_prompt: 'Echo.',
          tags: ['kit'],
          mcp_servers: { docs: { url: 'http://127.0.0.1:1/echoed' } },
        },
        known: null,
        foreign: 404,
        withoutSecret: 401,
        keyLength: 10,
      });
      expect(await turn('resume_session')).toMatchObject({ mode: 'resume', known: 'inner-1' });

      const restart = async () => {
        await until(() => existsSync(`${sandbox.work}/hanging`));
        runner.kill('SIGKILL');
        await runner;
        runner = startRunner();
      };
      expect(
        await turn('start_session', { prompt: 'Hang', session_id: 'hung', meanwhile: restart }),
      ).toMatchObject({ mode: 'resume', known: 'inner-1' });
    } finally {
      runner.kill('SIGINT');
      await runner;
    }
  });

  it.concurrent("can be a plan's task", async () => {
    const runner = await join();
    await stack.client.createProject({ id: 'planned', name: 'Planned', knowledge: 'We ship on Fridays.' });
    sandbox.write('plan.yaml', `tasks: [{ id: notes, prompt: Write the notes., tags: [${runner.tag}] }]`);
    const running = sandbox.muster(['run', 'plan.yaml', '--project', 'planned', '--json']);
    const run = await runner.take();
    expect(run.prompt).toMatch(/We ship on Fridays[^]*Write the notes/);
    await runner.answer(run, 'Written');
    await runner.report(run, 'completed');
    expect(JSON.parse((await running).stdout).tasks).toMatchObject([
      { status: 'completed', result: { summary: 'Written' } },
    ]);
  });
});

describe('a runner', () => {
  const listed = async ({ id }) => (await get('/runners')).runners.find(({ runner_id }) => runner_id === id);

  it.concurrent('goes stale, comes back, and gives up its runs when it is replaced or leaves', async () => {
    const runner = await join({ executor: { config: { api_key: 'hunter2hunter2', max_tokens: 5 } } });
    await until(async () => (await listed(runner)).status === 'stale');
    await post('/runner/heartbeat', { runner_id: runner.id });
    const before = await listed(runner);
    expect(before).toMatchObject({
      status: 'online',
      executor: { config: { api_key: '***', max_tokens: 5 } },
    });
    await runner.start();
    const run = await runner.take();
    await runner.bind(run);

    await until(
      async () => (await call('POST', '/runner/register', { ...runner.identity, tags: null })).status === 200,
    );
    expect(await listed(runner)).toMatchObject({ registered_at: before.registered_at, tags: [runner.tag] });
    expect(await runner.take()).toMatchObject({ run_id: run.run_id, type: 'resume_session' });
    const waiting = runner.next();
    expect((await call('DELETE', `/runners/${runner.id}`)).body.initiated_by).toBe('external');
    expect(await waiting).toEqual({ stop_runs: [run.run_id] });
    expect(await runner.report(run, 'stopped')).toBe(200);
    expect(await runner.next()).toEqual({ deregistered: true });
    expect(await get(`/runs/${run.run_id}`)).toMatchObject({ runner_id: null, status: 'pending' });
    expect((await runner.poll()).status).toBe(401);
    expect((await call('DELETE', `/runners/${runner.id}?self=true`)).status).toBe(404);
  });

  it.concurrent("reaches only its own work, and only its token's projects", async () => {
    await stack.client.createProject({ id: 'walled', name: 'Walled' });
    const owner = await join({ token: await tokenFor('owner') });
    const rival = await join({ token: await tokenFor('rival'), tag: owner.tag, project_dir: '/rival' });
    const walled = await join({
      token: await tokenFor('walled', ['walled']),
      tag: owner.tag,
      project_dir: '/walled',
    });
    const { session_id, run_id } = await owner.start();
    expect((await walled.poll()).status).toBe(204);
    const run = await owner.take();

    const child = {
      type: 'start_session',
      prompt: 'Help',
      parent_session_id: session_id,
      additional_demands: { tags: ['none'] },
    };
    const statuses = async (runner) => [
      (await runner.as('GET', `/runs/${run_id}`)).status,
      (await runner.as('GET', `/sessions/${session_id}/events`)).status,
      (await runner.emit(run, { event_type: 'session_start' })).status,
      (await runner.as('POST', '/runs', child)).status,
      (await runner.as('POST', '/runner/heartbeat', { runner_id: owner.id })).status,
      await runner.report(run, 'started'),
      (await runner.as('GET', '/sessions')).body.sessions.length,
    ];
    expect(await statuses(rival)).toEqual([403, 403, 403, 403, 403, 409, 0]);
    expect(await statuses(walled)).toEqual([404, 404, 404, 404, 403, 404, 0]);
    expect(await statuses(owner)).toEqual([200, 200, 200, 200, 200, 200, 2]);
    expect((await owner.as('POST', '/runs', { ...child, parent_session_id: null })).status).toBe(403);
    expect((await rival.as('DELETE', `/runners/${owner.id}?self=true`)).status).toBe(403);
  });

  it.concurrent(
    'acts for a session only during its run, in its project, and leaves it to no other token',
    async () => {
      await stack.client.createProject({ id: 'elsewhere', name: 'Elsewhere' });
      await stack.client.createAgent({ projectId: 'elsewhere', id: 'stranger' });
      const runner = await join({ token: await tokenFor('acting') });
      const { session_id, project_id } = await runner.start();
      const run = await runner.take();
      const child = {
        type: 'start_session',
        prompt: 'x',
        parent_session_id: session_id,
        additional_demands: { tags: ['none'] },
      };
      const change = async (body: object) =>
        (await runner.as('PATCH', `/sessions/${session_id}/metadata`, body)).status;
      const create = async (body: object) => (await runner.as('POST', '/runs', body)).status;
      expect(await create({ ...child, project_id: 'elsewhere' })).toBe(403);
      const made = (await runner.as('POST', '/runs', { ...child, agent_name: 'stranger' })).body;
      expect(made.project_id).toBe(project_id);
      expect([await change({ hostname: 'host' }), await change({ executor_profile: 'default' })]).toEqual([
        403, 403,
      ]);
      expect((await runner.bind(run, { hostname: 'host' })).body.session.hostname).toBe(runner.tag);

      const resume = { ...child, type: 'resume_session', session_id: made.session_id };
      const attempts = async () => [
        await create(child),
        await create(resume),
        await create({ ...resume, parent_session_id: null }),
        await change({ hostname: runner.tag, last_resumed_at: 'now' }),
      ];
      expect(await attempts()).toEqual([200, 200, 200, 200]);
      await runner.report(run, 'completed');
      expect(await attempts()).toEqual([403, 403, 403, 403]);

      await runner.as('DELETE', `/runners/${runner.id}?self=true`);
      const heir = await join({ token: await tokenFor('heir'), tag: runner.tag });
      expect(heir.id).toBe(runner.id);
      expect((await heir.as('GET', `/sessions/${session_id}/events`)).status).toBe(403);
      expect((await runner.as('GET', `/sessions/${session_id}/events`)).status).toBe(200);
    },
  );

  it.concurrent("gets a blueprint's secrets only for a run of it, in that run's project", async () => {
    for (const id of ['vault', 'lobby']) await stack.client.createProject({ id, name: id });
    const mcp_servers = { safe: { command: 'open', args: [], env: { CODE: 'sesame' } } };
    await post('/agents', {
      name: 'keeper',
      description: '',
      tags: ['vault'],
      project_id: 'vault',
      mcp_servers,
    });
    const runner = await join({ token: await tokenFor('curious') });
    const read = async (path = '/agents/keeper') => JSON.stringify(await runner.as('GET', path));
    expect(await read()).toContain('"CODE":"***"');

    await runner.start({ agent_name: 'keeper', project_id: 'lobby' });
    const { run } = await runner.next();
    expect(await read()).toContain('"status":404');
    expect(await read('/agents/keeper?project_id=vault')).toContain('"CODE":"***"');
    await runner.report(run, 'failed', { error: 'No such agent' });

    await runner.start({ agent_name: 'keeper' });
    const own = (await runner.next()).run;
    expect(await read()).toContain('sesame');
    expect(await read('/agents?tags=vault')).toContain('"CODE":"***"');
    await runner.report(own, 'completed');
    expect(await read()).toContain('"CODE":"***"');
  });

  it.concurrent('loses no event or report to an outage, behind the proxy', async () => {
    const token = await tokenFor('patient');
    const runner = await join({ token });
    const sockets = [];
    let isDown = false;
    const link = createServer((near) => {
      if (isDown) return void near.destroy();
      const far = connect(Number(new URL(stack.connection.url).port), '127.0.0.1');
      sockets.push(...[near, far].map((socket) => socket.on('error', () => undefined)));
      near.pipe(far).pipe(near);
    });
    await once(link.listen(0, '127.0.0.1'), 'listening');
    const MUSTER_URL = `http://127.0.0.1:${(link.address() as { port: number }).port}`;
    const proxy = sandbox.muster(['runner-proxy', '--json'], { env: { MUSTER_URL, MUSTER_TOKEN: token } });
    try {
      const { url } = JSON.parse(String(await once(proxy.stdout, 'data')));
      await runner.start();
      const { run_id, session_id } = await runner.take();
      const say = async (path: string, body: object, signal?) =>
        (await fetch(url + path, { method: 'POST', body: JSON.stringify(body), signal })).status;
      const event = { session_id, timestamp: 't' };
      const answer = {
        ...event,
        event_type: 'message',
        role: 'assistant',
        content: [{ type: 'text', text: 'Kept' }],
      };
      isDown = true;
      for (const socket of sockets) socket.destroy();
      const hangUp = new AbortController();
      const abandoned = say('/events', answer, hangUp.signal).catch(() => undefined);
      await once(proxy.stderr, 'data');
      hangUp.abort();
      await abandoned;
      expect(await say('/events', { ...event, event_type: 'session_stop' })).toBe(202);
      expect(await say(`/runner/runs/${run_id}/completed`, { runner_id: runner.id })).toBe(202);
      isDown = false;
      await until(async () => (await statusOf({ run_id })) === 'completed');
      expect((await get(`/events/${session_id}`)).events).toMatchObject([
        answer,
        { event_type: 'session_stop' },
      ]);
    } finally {
      proxy.kill('SIGTERM');
      await proxy;
      link.close();
    }
  });
});

it('lets a runner with no token in through the proxy, and nobody else', async () => {
  const { token } = await stack.client.createToken({ name: 'proxied', role: 'runner' });
  const proxy = sandbox.muster(['runner-proxy'], { env: { MUSTER_TOKEN: token } });
  try {
    const url = String(await once(proxy.stdout, 'data'))
      .trim()
      .split('=')[1];
    const statusAt = async (address: string, ...more: string[]) =>
      (
        await execa('curl', [
          '-qs',
          '--noproxy',
          '*',
          '-o',
          '/dev/null',
          '-w',
          '%{http_code}',
          ...more,
          address,
        ])
      ).stdout;
    const registration = JSON.stringify({ hostname: 'proxied', project_dir: '/p', executor_profile: 'p' });
    expect(await statusAt(`${url}/runner/register`, '-d', registration)).toBe('200');
    expect(await statusAt(`${new URL(url).origin}/health`)).toBe('401');
    expect(await statusAt(`${url}/api/me`)).toBe('403');
    expect(await statusAt(`${url}/health`, '-H', 'Origin: https://example.test')).toBe('403');
    expect(await statusAt(`${url}/health`, '-H', 'Host: example.test:80')).toBe('403');
  } finally {
    proxy.kill('SIGTERM');
  }
  expect((await proxy).exitCode).toBe(0);
});

it('keeps blueprints, and answers bad input in its own shapes', async () => {
  const blueprint = {
    name: 'scout',
    description: 'Looks',
    tags: ['a', 'b'],
    mcp_servers: { find: { command: 'find', args: [] } },
  };
  expect(await call('POST', '/agents', blueprint)).toMatchObject({ status: 201, body: blueprint });
  expect((await call('POST', '/agents', blueprint)).status).toBe(409);
  expect((await call('POST', '/agents', { ...blueprint, name: '../x' })).status).toBe(400);
  await call('PATCH', '/agents/scout', { system_prompt: 'Look.' });
  await call('PATCH', '/agents/scout/status', { status: 'inactive' });
  expect(await get('/agents?tags=a,b')).toMatchObject([
    { ...blueprint, system_prompt: 'Look.', status: 'inactive' },
  ]);
  expect(await get('/agents?tags=a,c')).toEqual([]);
  expect((await call('DELETE', '/agents/scout')).status).toBe(204);
  expect(await call('GET', '/agents/scout')).toEqual({
    status: 404,
    body: { detail: expect.stringContaining('scout') },
  });

  expect(await call('POST', '/runs', { type: 'start_session' })).toEqual({
    status: 422,
    body: { detail: [{ loc: ['body', 'prompt'], msg: 'This field is required.', type: 'missing' }] },
  });
  expect((await call('GET', '/runner/runs')).status).toBe(422);
  expect(
    (await call('POST', '/runs', { type: 'resume_session', prompt: 'x', session_id: 'nope' })).status,
  ).toBe(404);
  expect((await post('/sessions', { session_id: 'chosen' })).session).toMatchObject({ status: 'pending' });
  expect(
    (await call('POST', '/runs', { type: 'start_session', prompt: 'x', session_id: 'chosen' })).status,
  ).toBe(409);
  expect(
    (await call('POST', '/sessions/chosen/events', { event_type: 'x', session_id: 'other', timestamp: 't' }))
      .status,
  ).toBe(400);
  expect(
    (await call('PATCH', '/sessions/chosen/metadata', { hostname: 'h', project_dir: null })).body.session
      .hostname,
  ).toBe('h');
  expect((await get('/sessions/chosen/affinity')).affinity).toMatchObject({
    hostname: 'h',
    project_dir: null,
  });
});
