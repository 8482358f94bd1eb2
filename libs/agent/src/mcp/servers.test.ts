import { COORDINATION_TOOLS } from '@muster/contracts';
import { eventually, scriptedServer as scripted } from '@muster/testing';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { Workbench } from '../tools/fixtures/workbench';

const KEY = 'key-0123456789';
const whoami = async (tools: Awaited<ReturnType<Workbench['open']>>, name = 'whoami') =>
  JSON.parse((await tools.call(name)).text);

let bench: Workbench;
let http: Server | undefined;
const start = (timing = {}) => (bench = new Workbench({ env: { KEY, EMPTY: '' }, timing }));
afterEach(async () => {
  await bench.remove();
  http?.close().closeAllConnections();
});

async function listen(listener: RequestListener) {
  http = createServer(listener).listen(0, '127.0.0.1');
  await once(http, 'listening');
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/`;
}

it('reads every page of tools, and renames only those that clash or are not valid', async () => {
  const mcpServers = {
    one: scripted({ TOOLS: 'books_get,find,read_file,spawn_agents,3d.view' }),
    'Two B': scripted({ TOOLS: 'find' }),
  };
  const tools = await start().open({ mcpServers });
  expect(tools.names.slice(7)).toEqual([
    'mcp__Two_B__find',
    '_3d_view',
    'books_get',
    'mcp__one__find',
    'mcp__one__read_file',
    'mcp__one__spawn_agents',
  ]);
  expect(tools.tools.at(-1)?.inputSchema).toEqual({ type: 'object', properties: {} });
  expect(await whoami(tools, '_3d_view')).toMatchObject({ name: '3d.view' });
  expect(await whoami(tools, 'mcp__Two_B__find')).toMatchObject({ name: 'find', env: { TOOLS: 'find' } });
  expect((await bench.open({ mcpServers, agent: { tools: ['read_file', 'books_*'] } })).names).toEqual([
    'read_file',
    'books_get',
  ]);
});

it('warns of each entry of "tools" that is sure to match nothing', async () => {
  const valid = ['run_command', 'spawn_agents', 'mcp__muster', '*_file', 'who*', 'mcp__one'];
  const agent = {
    tools: [...valid, 'Read', 'readfile', 'mcp__one__whoam', 'mcp__onne', 'WebFetch'],
    permissions: { canRunCommands: false },
  };
  const { warnings } = await start().open({ mcpServers: { one: scripted() }, agent });
  expect(warnings.map((text) => text.replace(` in the agent's "tools" matches no tool.`, ''))).toEqual([
    '"Read" Did you mean "read_file"?',
    '"readfile" Did you mean "read_file"?',
    '"mcp__one__whoam" Did you mean "mcp__one__whoami"?',
    '"mcp__onne" Did you mean "mcp__one"?',
    '"WebFetch"',
  ]);
});

it('does not blame "tools" for what a dead server may have', async () => {
  const mcpServers = { dead: { type: 'stdio' as const, command: '/no/such/program' } };
  const { warnings } = await start().open({ mcpServers, agent: { tools: ['find', 'mcp__dead__any'] } });
  expect(warnings).toEqual([expect.stringContaining('is not available')]);
});

it("leaves out what does not fit in a provider's request", async () => {
  const many = scripted({ TOOLS: Array.from({ length: 130 }, (_, index) => `t${index}`).join() });
  const { tools, warnings } = await start().open({ mcpServers: { many }, agent: { provider: 'openai' } });
  const room = 128 - COORDINATION_TOOLS.length;
  expect([tools.length, warnings]).toEqual([
    room,
    [expect.stringContaining(`the last ${137 - room} were left out`)],
  ]);
});

it('starts a server when it is needed, shares it within a project, and closes it when idle', async () => {
  const PID_FILE = join(start({ idleMs: 50 }).outside, 'pids');
  const mcpServers = { one: scripted({ PID_FILE }) };
  await bench.open({ mcpServers, agent: { tools: ['read_file'] } });
  expect(existsSync(PID_FILE)).toBe(false);

  const [first, second, other] = await Promise.all([
    bench.open({ mcpServers }),
    bench.open({ mcpServers }),
    bench.open({ mcpServers, projectId: 'other' }),
  ]);
  const { pid } = await whoami(first);
  await first.close();
  await first.close();
  const otherPid = (await whoami(other)).pid;
  await other.close();
  await eventually(() => expect(() => process.kill(otherPid, 0)).toThrow());
  expect((await whoami(second)).pid).toBe(pid);
  expect(readFileSync(PID_FILE, 'utf8').trim().split('\n')).toHaveLength(2);

  await bench.pool.close();
  expect(() => process.kill(pid, 0)).toThrow();
});

it('fills in variables, and names the values to mask', async () => {
  const env = {
    A: 'Bearer ${KEY}',
    B: '${UNSET:-b}',
    C: '${EMPTY:-c}',
    D: '${EMPTY}',
    E: '${UNSET}',
    F: '${workspaceFolder}/f',
  };
  const tools = await start().open({ mcpServers: { one: scripted(env) } });
  expect((await whoami(tools)).env).toMatchObject({
    A: `Bearer ${KEY}`,
    B: 'b',
    C: 'c',
    D: '',
    E: '${UNSET}',
    F: `${bench.directory}/f`,
  });
  expect(tools.secrets).toEqual([KEY]);
  expect(tools.warnings).toEqual([expect.stringContaining('${UNSET}, which is not set')]);
});

it('starts a server in each worktree, and ends it before the worktree goes', async () => {
  const worktrees = [start().write('a/.git', ''), bench.write('b/.git', '')].map(dirname);
  const sets = await Promise.all(
    worktrees.map((directory) => bench.open({ directory, mcpServers: { one: scripted() } })),
  );
  const [a, b] = await Promise.all(sets.map((tools) => whoami(tools)));
  expect([a.cwd, b.cwd]).toEqual(worktrees);

  await sets[0]!.close();
  expect(() => process.kill(a.pid, 0)).toThrow();
  expect((await whoami(sets[1]!)).pid).toBe(b.pid);
});

it('keeps a server for the next run in a folder that lasts', async () => {
  const mcpServers = { one: scripted() };
  const first = await start().open({ mcpServers });
  const { pid } = await whoami(first);
  await first.close();
  expect(await whoami(await bench.open({ mcpServers }))).toMatchObject({ pid, cwd: bench.directory });
});

it('reports a crash without the secret, and starts the server again', async () => {
  const tools = await start().open({ mcpServers: { one: scripted({ KEY: '${KEY}' }) } });
  expect(await tools.call('crash')).toEqual({
    isError: true,
    text: expect.stringContaining('exit code 3. Its last output: Bad key ***'),
  });
  expect(await whoami(tools)).toMatchObject({ name: 'whoami' });
});

it('gives up on a call that hangs or is stopped, and keeps a server that still answers', async () => {
  const mcpServers = { one: scripted() };
  const tools = await start({ pingMs: 60_000 }).open({ mcpServers });
  const hasty = await bench.open({ mcpServers: { one: { ...scripted(), timeout: 0.05 } } });
  const { pid } = await whoami(tools);
  expect(await hasty.call('hang')).toEqual({ isError: true, text: expect.stringContaining('timed out') });
  expect(await tools.call('hang', {}, AbortSignal.timeout(20))).toEqual({
    isError: true,
    text: expect.stringContaining('stopped'),
  });
  expect((await whoami(tools)).pid).toBe(pid);
});

it('replaces a server that has frozen', async () => {
  const one = scripted({ TOOLS: 'whoami,freeze' });
  const tools = await start({ pingMs: 50 }).open({ mcpServers: { one } });
  const hasty = await bench.open({ mcpServers: { one: { ...one, timeout: 0.05 } } });
  const { pid } = await whoami(tools);
  await eventually(async () => {
    expect((await hasty.call('freeze')).isError).toBe(true);
    expect((await whoami(tools)).pid).not.toBe(pid);
  });
});

it('warns of servers that are dead, and keeps the other tools', async () => {
  const url = await listen(({ headers }, response) =>
    response.writeHead(401).end(`No: ${headers.authorization}`),
  );
  const { names, warnings } = await start().open({
    mcpServers: {
      a: { type: 'stdio', command: '/no/such/program' },
      b: { type: 'stdio', command: '/bin/sh', args: ['-c', 'echo broken >&2; exit 7'] },
      c: { type: 'http', url, headers: { authorization: '${KEY}' } },
      d: { type: 'sse', url },
      e: { type: 'http', url: 'nonsense' },
      f: scripted({ MODE: 'endless' }),
      well: scripted(),
    },
  });
  const causes = [
    'was not found',
    'exit code 7. Its last output: broken',
    'No: *** (HTTP 401)',
    '401',
    'not an http',
    '1000 pages',
  ];
  expect(warnings).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(names).toContain('whoami');
});

it('does not wait for ever, nor twice, for servers that never answer', async () => {
  const requests: unknown[] = [];
  const url = await listen((request) => requests.push(request.method));
  const mcpServers = {
    a: scripted({ MODE: 'silent' }),
    b: { type: 'http' as const, url },
    c: { type: 'sse' as const, url },
  };
  start({ connectMs: 300 });
  for (let run = 0; run < 3; run++) {
    expect((await bench.open({ mcpServers })).warnings).toEqual(
      Array(3).fill(expect.stringContaining('timed out')),
    );
  }
  expect(requests.length).toBeLessThanOrEqual(2);
});
