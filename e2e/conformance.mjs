// Runs the official MCP conformance suite and the Inspector's CLI against a stack of its own. Build first.
import { execa } from 'execa';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import which from 'which';

const PACKAGES = ['@modelcontextprotocol/conformance@0.1.13', '@modelcontextprotocol/inspector-cli@1.0.5'];
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'resources-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];
const MUSTER = resolve(import.meta.dirname, '../bin/muster');

const root = mkdtempSync(join(tmpdir(), 'muster-conformance-'));
const bin = join(root, 'bin');
mkdirSync(bin);
symlinkSync(process.execPath, join(bin, 'node'));
for (const tool of 'sh env git ps id true setpriv setsid postgres initdb nats-server redis-server valkey-server'.split(
  ' ',
)) {
  const path = which.sync(tool, { nothrow: true });
  if (path) symlinkSync(path, join(bin, tool));
}
// The suite sends no token.
const env = { PATH: bin, HOME: root, MUSTER_HOME: join(root, 'muster'), AUTH_ENABLED: 'false' };
const node = (args, cwd = root) =>
  execa(process.execPath, args, { cwd, env, extendEnv: false, timeout: 120_000 });
const folderOf = (name) => join(root, 'node_modules/@modelcontextprotocol', name);

async function check(name, action) {
  const error = await action().then(
    () => undefined,
    (thrown) => thrown,
  );
  console.log(error ? `FAIL ${name}\n${error.message}` : `ok   ${name}`);
  if (error) process.exitCode = 1;
}

async function drivePlan(target) {
  async function call(tool, argument) {
    const args = [
      'index.js',
      ...target,
      '--method',
      'tools/call',
      '--tool-name',
      tool,
      '--tool-arg',
      argument,
    ];
    const { structuredContent } = JSON.parse(
      (await node(args, join(folderOf('inspector-cli'), 'build'))).stdout,
    );
    if (!structuredContent.success) throw new Error(structuredContent.error);
    return structuredContent.plan;
  }
  const tasks = [
    { id: 'a', command: 'true' },
    { id: 'b', command: 'true', dependsOn: ['a'] },
  ];
  const { plan_id } = await call('submit_plan', `plan=${JSON.stringify({ tasks })}`);
  const { status } = await call('follow_plan', `plan_id=${plan_id}`);
  if (status !== 'completed') throw new Error(`The plan is ${status}.`);
}

try {
  await execa('npm', [
    'install',
    '--prefix',
    root,
    '--ignore-scripts',
    '--no-audit',
    '--prefer-offline',
    ...PACKAGES,
  ]);
  await node([MUSTER, 'up', '--detach', '--port', '0']);
  const url = `${JSON.parse(readFileSync(join(env.MUSTER_HOME, 'connection.json'), 'utf8')).url}/mcp`;
  const suite = join(folderOf('conformance'), 'dist/index.js');
  await Promise.all([
    ...SCENARIOS.map((name) => check(name, () => node([suite, 'server', '--url', url, '--scenario', name]))),
    check('the Inspector drives a plan over HTTP', () => drivePlan([url])),
    check('the Inspector drives a plan over stdio', () => drivePlan([process.execPath, MUSTER, 'mcp'])),
  ]);
} finally {
  await node([MUSTER, 'down']);
  rmSync(root, { recursive: true, force: true });
}
