import { connectThroughGateway, request } from '@muster/bus';
import { allItems, createClient } from '@muster/client';
import { HTTP_RUNNER_ROUTES, operations, runnerProtocol, SUBJECTS } from '@muster/contracts';
import { eventually, findSecret, MUSTER_BIN, Sandbox, startStack } from '@muster/testing';
import { execa, execaSync } from 'execa';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import which from 'which';
import { WebSocket } from 'ws';

const FAILURES = 5;
const REQUESTS = 600;

/** A network namespace whose only link is a cable to this one. Undefined where none can be made. */
function makeNamespace() {
  const program = which.sync('ip', { nothrow: true, path: `${process.env.PATH}:/usr/sbin:/sbin` });
  if (!program) return undefined;
  const name = `muster${process.pid}`;
  // 198.18.0.0/15 is set aside for tests.
  const [host, guest] = [1, 2].map(
    (end) => `198.18.${(process.pid >> 6) & 255}.${(process.pid & 63) * 4 + end}`,
  );
  const ip = (line) => !execaSync(program, line.split(' '), { reject: false }).failed;
  const remove = () => [`link delete ${name}`, `netns delete ${name}`].forEach(ip);
  const steps = [
    `netns add ${name}`,
    `link add ${name} type veth peer name eth0 netns ${name}`,
    `address add ${host}/30 dev ${name}`,
    `link set ${name} up`,
    `-n ${name} address add ${guest}/30 dev eth0`,
    `-n ${name} link set eth0 up`,
  ];
  return steps.every(ip) ? { host, guest, remove, enter: [program, 'netns', 'exec', name] } : void remove();
}

const namespace = makeNamespace();
if (!namespace)
  console.warn('No network namespace can be made here (it takes iproute2 and root): one test is skipped.');

const sandbox = new Sandbox();
const laptop = new Sandbox();
const certificate = join(sandbox.root, 'cert.pem');
let stack, admin, url;

beforeAll(async () => {
  const host = namespace?.host ?? '127.0.0.1';
  const key = join(sandbox.root, 'key.pem');
  const subject = ['-subj', '/CN=muster', '-addext', `subjectAltName=IP:${host},IP:127.0.0.1`];
  await execa('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    ...subject,
    '-keyout',
    key,
    '-out',
    certificate,
  ]);
  stack = await startStack(
    sandbox,
    ['--no-runner', '--host', host, '--tls-cert', certificate, '--tls-key', key],
    {
      MUSTER_TRUSTED_PROXIES: '127.0.0.1',
      MUSTER_FAILED_SIGN_INS_PER_MINUTE: String(FAILURES),
      MUSTER_REQUESTS_PER_MINUTE: String(REQUESTS),
    },
  );
  admin = stack.client;
  url = stack.connection.url;
  for (const id of ['red', 'green', 'blue']) await admin.createProject({ id, name: id });
});

afterAll(async () => {
  await sandbox.muster(['down']);
  namespace?.remove();
  sandbox.remove();
  laptop.remove();
});

async function newToken(role, settings = {}) {
  const made = await admin.createToken({ name: `${role}-${randomUUID().slice(0, 8)}`, role, ...settings });
  return { ...made, client: createClient({ url, token: made.token }) };
}

/** Gives the status and headers alone, so it serves for streams and upgrades too. */
function knock({ method = 'GET', path, token, headers = {}, upgrade = false }) {
  const upgrading = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': 13,
    'sec-websocket-key': 'A'.repeat(22) + '==',
  };
  const all = { ...(token && { authorization: `Bearer ${token}` }), ...(upgrade && upgrading), ...headers };
  return new Promise((resolve, reject) => {
    const answer = (response, socket = response.socket) => {
      resolve({ status: response.statusCode, headers: response.headers });
      socket.destroy();
    };
    http
      .request(url + path, { method, headers: all, agent: false }, answer)
      .on('upgrade', answer)
      .on('error', reject)
      .end();
  });
}

describe('every route', () => {
  const routes = [
    ...Object.values(operations),
    ...HTTP_RUNNER_ROUTES.map((route) => ({ ...route, isProtocol: true })),
    { method: 'GET', path: '/openapi.json', role: 'viewer', narrowedBy: 'nothing' },
    { method: 'GET', path: '/api/events', role: 'viewer', narrowedBy: 'projectId' },
    { method: 'GET', path: '/ws', role: 'viewer', narrowedBy: 'projectId', upgrade: true },
    { method: 'GET', path: '/nats', role: 'runner', narrowedBy: 'nothing', upgrade: true },
  ];
  const fill = (path) => path.replace(':projectId', 'red').replace(/:\w+/g, () => randomUUID());

  async function expectAll(chosen, token, status, query = '') {
    expect(chosen.length).toBeGreaterThan(0);
    const others = [];
    for (const route of chosen) {
      const answer = await knock({ ...route, path: fill(route.path) + query, token });
      if (answer.status !== status) others.push(`${route.method} ${route.path}: ${answer.status}`);
    }
    expect(others).toEqual([]);
  }

  test('needs a token', () => expectAll([...routes, { method: 'POST', path: '/mcp' }], undefined, 401));

  test.each([
    ['operator', ['operator', 'viewer', 'any']],
    ['viewer', ['viewer', 'any']],
    ['runner', ['runner', 'any']],
  ])('beyond the role %s is refused to it', async (role, within) => {
    const beyond = routes.filter(
      (route) => !within.includes(route.role) && !(role === 'runner' && route.runners),
    );
    await expectAll(beyond, (await newToken(role)).token, 403);
  });

  test('that changes something is beyond a viewer, except for signing itself in', () => {
    const open = routes.filter(({ method, role }) => method !== 'GET' && ['viewer', 'any'].includes(role));
    expect(open.map(({ path }) => path)).toEqual(['/api/sign-in-links']);
  });

  test("refuses another project's token, even an admin's", async () => {
    const { token } = await newToken('admin', { projects: ['blue'] });
    const native = routes.filter(({ isProtocol }) => !isProtocol);
    await expectAll(
      native.filter(({ narrowedBy }) => !narrowedBy),
      token,
      403,
    );
    await expectAll(
      native.filter(({ narrowedBy }) => narrowedBy === 'projectId'),
      token,
      403,
      '?projectId=red',
    );
  });

  test("of the runner protocol hides a run and its session from another project's token", async () => {
    const post = (path, token, body) =>
      fetch(url + path, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    const wanted = { type: 'start_session', prompt: 'A red secret', project_id: 'red' };
    const ids = await (await post('/runs', stack.connection.token, wanted)).json();
    const { token } = await newToken('admin', { projects: ['blue'] });
    expect((await post('/runs', token, wanted)).status).toBe(403);

    const own = HTTP_RUNNER_ROUTES.filter(({ path }) => /:(run|session)_id/.test(path));
    const unknown = { run_id: `run_${'0'.repeat(12)}`, session_id: `ses_${'0'.repeat(12)}` };
    for (const { method, path } of own) {
      const [real, imagined] = await Promise.all(
        [ids, unknown].map(async (names) => {
          const answer = await fetch(url + path.replace(/:(\w+)/g, (_part, name) => names[name]), {
            method,
            headers: { authorization: `Bearer ${token}` },
          });
          return [method, path, answer.status, (await answer.text()).replace(/(run|ses)_[\da-f]{12}/g, 'ID')];
        }),
      );
      expect(real).toEqual(imagined);
    }
    for (const path of ['/runs', '/sessions']) {
      const listed = await fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
      expect(await listed.text()).not.toContain(ids.session_id);
    }
    expect((await knock({ path: `/runs/${ids.run_id}`, token: stack.connection.token })).status).toBe(200);
  });

  test("and /mcp refuse a runner's token", async () =>
    expectAll([{ method: 'POST', path: '/mcp' }], (await newToken('runner')).token, 403));
});

test('lists across projects and the feed hold only what a token reaches, page by page', async () => {
  const runs = [];
  for (const projectId of ['red', 'blue', 'green', 'green', 'red', 'green', 'blue'])
    runs.push(await admin.createRun({ projectId, command: 'true', tags: ['nobody'] }));
  const { client } = await newToken('viewer', { projects: ['red', 'blue'] });
  const listed = await allItems((cursor) => client.searchRuns({ cursor, limit: 1 }));
  const reached = runs.filter(({ projectId }) => projectId !== 'green').reverse();
  expect(listed.slice(0, 4).map(({ id }) => id)).toEqual(reached.map(({ id }) => id));
  expect((await client.listProjects()).items.map(({ id }) => id)).toEqual(['red', 'blue']);
  await expect(client.getRun({ projectId: 'red', runId: runs[2].id })).rejects.toMatchObject({
    code: 'not_found',
  });

  const seen = [];
  for await (const { type, projectId } of client.events({ after: 0 })) {
    seen.push(projectId);
    if (type === 'project.created' && projectId === 'blue') break;
  }
  expect(seen).toEqual(['red', 'blue']);
});

test('revoking a token ends its feeds and long polls', async () => {
  const { name, token, client } = await newToken('viewer');
  const { id: runId } = await admin.createRun({ projectId: 'red', command: 'true', tags: ['nobody'] });
  const poll = client.getTranscript({ projectId: 'red', runId, wait: 20 }).catch((error) => error);
  const feed = client.events({ after: 0 });
  await feed.next();
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`, {
    headers: { authorization: `Bearer ${token}` },
  });
  await once(socket, 'open');
  const closed = once(socket, 'close');

  await admin.revokeToken({ name });
  await closed;
  expect(await poll).toMatchObject({ code: 'unauthorized' });
  await expect(async () => {
    for (;;) await feed.next();
  }).rejects.toThrow('was revoked');
});

test('a token expires, and its feed with it', async () => {
  const { name, client } = await newToken('viewer', { expiresIn: '1s' });
  await expect(client.events({ runId: randomUUID() }).next()).rejects.toThrow('expired at');
  expect((await admin.listTokens()).items).toContainEqual(
    expect.objectContaining({ name, status: 'expired' }),
  );
});

test('the audit log says who changed what and who was refused, and nothing keeps a token', async () => {
  await admin.createProject({ id: 'old', name: 'old' });
  const { name, token, client } = await newToken('operator', { projects: ['old'] });
  await client.updateProject({ projectId: 'old', status: 'archived', description: 'private words' });
  await expect(client.createRun({ projectId: 'old', command: 'true' })).rejects.toThrow(
    'muster projects resume old',
  );
  await expect(client.updateProject({ projectId: 'red', name: 'mine' })).rejects.toThrow('reaches only');
  await expect(admin.revokeToken({ name: token })).rejects.toMatchObject({ code: 'not_found' });

  const { stdout } = await sandbox.muster(['audit', '--actor', name, '--json']);
  expect(JSON.parse(stdout).items).toMatchObject([
    { action: 'updateProject', projectId: 'red', outcome: 'forbidden', address: '127.0.0.1' },
    { action: 'createRun', projectId: 'old', outcome: 'invalid_state' },
    { action: 'updateProject', projectId: 'old', outcome: 'ok', fields: ['status', 'description'] },
  ]);
  expect(stdout).not.toContain('private words');
  const holders = await findSecret(sandbox, token);
  expect(holders).toEqual([expect.stringContaining('tokens')]);
});

test("a limited token can use no remote repository but its project's own", async () => {
  const [own, foreign] = ['own', 'foreign'].map((name) => `${url}/${name}.git`);
  await admin.createProject({ id: 'hosted', name: 'hosted', gitConfig: { url: own } });
  const { client } = await newToken('operator', { projects: ['hosted'] });
  const projectId = 'hosted';
  const attempts = await Promise.allSettled([
    client.updateProject({ projectId, gitConfig: { url: foreign } }),
    client.updateProject({ projectId, gitConfig: { url: own, credentialId: randomUUID() } }),
    client.createPlan({ projectId, plan: { repo: foreign, tasks: [{ id: 'a', command: 'true' }] } }),
    client.publishPlan({ projectId, planId: randomUUID(), remote: foreign }),
    client.pushToGitLab({ projectId, credentialId: randomUUID(), repoName: 'new' }),
  ]);
  expect(attempts.map(({ reason }) => reason?.code)).toEqual(attempts.map(() => 'forbidden'));
  await client.updateProject({ projectId, gitConfig: { url: own, defaultRef: 'main' } });

  const { id } = await admin.createCredential({
    name: 'Pinned',
    type: 'token',
    host: 'git.test',
    secret: 'pinned-secret',
  });
  const pinned = { url: 'https://git.test/own.git', credentialId: id };
  await admin.updateProject({ projectId, gitConfig: pinned });
  for (const gitConfig of [{ url: pinned.url }, { url: '/srv/local.git' }, null])
    await expect(client.updateProject({ projectId, gitConfig })).rejects.toMatchObject({ code: 'forbidden' });
  await client.updateProject({ projectId, gitConfig: { ...pinned, defaultRef: 'next' } });
  await admin.updateProject({ projectId, gitConfig: { url: own } });
});

test('failed sign-ins are limited by address, and never lock out a valid token', async () => {
  const { token } = await newToken('viewer');
  const from = (address, bearer) =>
    knock({ path: '/api/me', token: bearer, headers: { 'x-forwarded-for': address } });
  // What a client writes ahead of its proxy's entry changes nothing.
  const answers = await Promise.all(
    Array.from({ length: 3 * FAILURES }, (_item, n) => from(`10.0.0.${n}, 192.0.2.1`, 'wrong')),
  );
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401, 429]));
  expect(Number(answers.find(({ status }) => status === 429).headers['retry-after'])).toBeGreaterThan(0);
  expect((await from('192.0.2.1', token)).status).toBe(200);
  expect((await from('192.0.2.2', 'wrong')).status).toBe(401);
});

test("a token's requests are limited, and the client waits as it is told", async () => {
  const { client } = await newToken('viewer');
  const flood = async () => {
    for (let sent = 0; sent < REQUESTS; sent++) await client.getCaller({}, { retryForMs: 0 });
  };
  const floods = await Promise.allSettled(Array.from({ length: 8 }, flood));
  expect(floods[0]).toMatchObject({ reason: { code: 'rate_limited', retryAfterSeconds: 1 } });
  await Promise.all([
    admin.getCaller({}, { retryForMs: 0 }),
    ...Array.from({ length: 10 }, () => client.getCaller()),
  ]);
});

describe('a runner', () => {
  const offer = {
    projectDir: '/',
    executorProfile: 'default',
    capabilities: ['command'],
    requireMatchingTags: true,
    slots: 1,
    draining: false,
  };
  let joined, mine, other, lease;

  async function connectRunner(tag) {
    const login = await joined.client.joinRunners();
    const bus = await connectThroughGateway({
      url: url.replace('http', 'ws') + login.natsUrl,
      token: joined.token,
      login,
    });
    const ask = (name, input) => request(bus, runnerProtocol[name], input);
    const self = { runnerId: login.user, instanceId: randomUUID() };
    const beat = () =>
      ask('heartbeat', {
        ...self,
        leases: [],
        offer: { ...offer, hostname: tag, tags: [tag], projects: ['blue'] },
      });
    await beat();
    return { login, bus, ask, self, beat };
  }

  beforeAll(async () => {
    joined = await newToken('runner', { projects: ['red'] });
    [mine, other] = await Promise.all([connectRunner('mine'), connectRunner('other')]);
    await admin.createRun({ projectId: 'blue', command: 'true', tags: ['other'] });
    const { id } = await admin.createRun({ projectId: 'red', command: 'true', tags: ['other'] });
    lease = await eventually(async () => {
      const { orders } = await other.beat();
      expect(orders.start).toEqual([{ runId: id, fence: 1 }]);
      return orders.start[0];
    });
  });
  afterAll(() => Promise.all([mine.bus.close(), other.bus.close()]));

  test("has its token's projects, whatever it says", async () => {
    const { items } = await admin.listRunners();
    expect(items.find(({ id }) => id === mine.login.user).projects).toEqual(['red']);
  });

  test("can neither read another's work nor report on it, even with the same token", async () => {
    const { sessionId } = await admin.getRun({ projectId: 'red', runId: lease.runId });
    const session = { ...lease, projectId: 'red', sessionId, runNumber: 1 };
    const attempts = {
      startRun: lease,
      readMail: { ...lease, after: 0 },
      finishRun: { ...lease, outcome: { status: 'completed', result: { summary: '' } }, directory: '/' },
      appendTranscript: { ...session, entries: [] },
      readConversation: { ...session, afterPosition: 0 },
      deregister: other.self,
    };
    for (const [name, input] of Object.entries(attempts))
      await expect(mine.ask(name, input)).rejects.toMatchObject({ code: 'forbidden' });
    const elsewhere = { ...attempts.readConversation, sessionId: randomUUID() };
    await expect(other.ask('readConversation', elsewhere)).rejects.toMatchObject({ code: 'forbidden' });
    expect(await other.ask('startRun', lease)).toMatchObject(lease);
  });

  test('may still send the transcript of a lease that it has lost, in parts if it is large', async () => {
    await other.ask('deregister', other.self);
    await other.ask('appendTranscript', {
      ...lease,
      projectId: 'red',
      entries: [],
      padding: 'x'.repeat(3_000_000),
    });
    const stolen = mine.ask('appendTranscript', { ...lease, projectId: 'red', entries: [] });
    await expect(stolen).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('reaches only its own subjects', async () => {
    const statuses = mine.bus.nats.status()[Symbol.asyncIterator]();
    mine.bus.listen(SUBJECTS.orders(other.login.user), () => undefined);
    mine.bus.notify(operations.listTokens.subject);
    for (const subject of [SUBJECTS.orders(other.login.user), operations.listTokens.subject])
      expect((await statuses.next()).value.permissionContext).toMatchObject({ subject });
  });

  test("cannot take another's id", async () => {
    const login = { user: other.login.user, password: mine.login.password };
    await expect(joined.client.joinRunners({ login })).rejects.toThrow('has another password');
    const connecting = connectThroughGateway({
      url: `${url.replace('http', 'ws')}/nats`,
      token: joined.token,
      login,
    });
    await expect(connecting).rejects.toThrow('Authorization Violation');
  });
});

test('a login over TLS is used until the logout', async () => {
  const made = await sandbox.muster(['token', 'create', 'ana', '--role', 'operator', '--project', 'blue']);
  const secure = url.replace('http', 'https');
  const login = await execa(process.execPath, [MUSTER_BIN, 'login', secure, '--ca', certificate], {
    env: laptop.env,
    extendEnv: false,
    input: `\uFEFF${made.stdout}\r\n`,
  });
  expect(login.stdout).toContain('"ana" (operator in blue;');
  expect(JSON.parse((await laptop.muster(['whoami', '--json'])).stdout)).toMatchObject({
    url: secure,
    name: 'ana',
  });
  await laptop.muster(['logout']);
  expect((await laptop.muster(['whoami'])).stderr).toContain('There is no stack yet');
});

(namespace ? test : test.skip)(
  'a runner in another network namespace joins, works, and is cut off',
  async () => {
    const address = `${namespace.host}:${new URL(url).port}`;
    await admin.createProject({
      id: 'far',
      name: 'far',
      gitConfig: { url: `https://${address}/missing.git` },
    });
    const { name, token } = await newToken('runner', { projects: ['blue', 'far'] });
    expect((await fetch(`http://${address}/healthz`)).status).toBe(400);

    const [program, ...enter] = namespace.enter;
    const runner = execa(
      program,
      [
        ...enter,
        process.execPath,
        MUSTER_BIN,
        'join',
        `https://${address}`,
        '--ca',
        certificate,
        '--tags',
        'far',
      ],
      { cwd: laptop.work, env: laptop.env, extendEnv: false, input: token, reject: false },
    );
    try {
      const run = await admin.createRun({
        projectId: 'blue',
        command: 'readlink /proc/self/ns/net',
        tags: ['far'],
      });
      const { result } = await eventually(async () => {
        const current = await admin.getRun({ projectId: 'blue', runId: run.id });
        expect(current.status).toBe('completed');
        return current;
      });
      expect(result.summary).toMatch(/^net:/);
      expect(result.summary).not.toContain((await execa('readlink', ['/proc/self/ns/net'])).stdout);
      const { items } = await admin.listAuditEntries({ actor: name });
      expect(items).toMatchObject([{ action: 'joinRunners', address: namespace.guest }]);

      await admin.revokeToken({ name });
      const { exitCode, stderr } = await runner;
      expect(exitCode).toBe(1);
      expect(stderr).toMatch(/fix +project far: git cannot read .*missing\.git[^]*was revoked/);
      expect(JSON.parse(readFileSync(join(laptop.env.MUSTER_HOME, 'joined.json'), 'utf8'))).toMatchObject({
        token,
      });
    } finally {
      runner.kill('SIGKILL');
    }
  },
);

test('without tokens, a stack keeps to loopback and refuses a foreign Host or Origin', async () => {
  const env = { AUTH_ENABLED: 'false' };
  await stack.stop();
  expect(await sandbox.muster(['up', '--detach', '--host', '0.0.0.0'], { env })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('only on loopback'),
  });
  url = (await startStack(sandbox, ['--no-runner'], env)).connection.url;
  for (const route of [{ path: '/api/projects' }, { path: '/runners' }, { path: '/ws', upgrade: true }]) {
    expect((await knock(route)).status).toBe(route.upgrade ? 101 : 200);
    for (const headers of [
      { host: 'rebound.example' },
      { origin: 'https://site.example' },
      { origin: 'null' },
    ])
      expect((await knock({ ...route, headers })).status).toBe(403);
  }
});
