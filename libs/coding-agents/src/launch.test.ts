import { ACP_PROFILES, withDefaults } from '@muster/contracts';
import { Sandbox } from '@muster/testing';
import { join } from 'node:path';
import { launchOf, rulesOf, secretsOf } from './launch';

const ENV = {
  ANTHROPIC_API_KEY: 'anthropic-key',
  CLAUDE_CODE_OAUTH_TOKEN: 'claude-token',
  OPENAI_API_KEY: 'openai-key',
  GEMINI_API_KEY: 'gemini-key',
  AWS_SECRET_ACCESS_KEY: 'aws-secret',
  AWS_BEARER_TOKEN_BEDROCK: 'aws-bearer',
  GITHUB_TOKEN: 'github-token',
  MUSTER_TOKEN: 'muster-token',
};

it.each([
  ['claude-code', ['anthropic-key', 'claude-token']],
  ['codex', ['openai-key']],
  ['gemini', ['gemini-key']],
  ['opencode', ['anthropic-key', 'openai-key', 'gemini-key']],
] as const)('hands %s only %j, and knows them for secrets', async (profile, keys) => {
  const launch = JSON.stringify(launchOf(profile, {}, ENV));
  expect(Object.values(ENV).filter((key) => launch.includes(key))).toEqual(keys);
  expect(await secretsOf(profile, ENV)).toEqual(keys);
});

it('hands Claude Code the AWS credentials only when it uses Bedrock', async () => {
  const env = { ...ENV, CLAUDE_CODE_USE_BEDROCK: '1' };
  expect(launchOf('claude-code', {}, env).env).toHaveProperty('AWS_SECRET_ACCESS_KEY');
  expect(await secretsOf('claude-code', env)).toEqual(expect.arrayContaining(['aws-secret', 'aws-bearer']));
});

it.each(ACP_PROFILES)('passes the model and the system prompt to %s', (profile) => {
  const launch = launchOf(profile, { model: '--odd-model', systemPrompt: 'Be brief.' }, {});
  expect(JSON.stringify(launch)).toMatch(/--odd-model.*Be brief\./);
  expect(launch.args).not.toContain('--odd-model');
});

it("keeps the user's own opencode settings", () => {
  const env = { OPENCODE_CONFIG_CONTENT: '{"theme":"dark"}', OPENCODE_PERMISSION: '{"webfetch":"deny"}' };
  const launch = launchOf('opencode', { model: 'a/b' }, env);
  expect(JSON.parse(launch.env.OPENCODE_CONFIG_CONTENT!)).toMatchObject({ theme: 'dark', model: 'a/b' });
  expect(JSON.parse(launch.env.OPENCODE_PERMISSION!)).toEqual({ webfetch: 'deny', bash: 'ask', edit: 'ask' });
});

it('finds secrets in login files and in settings held by a variable', async () => {
  const sandbox = new Sandbox();
  const login = { anthropic: { type: 'oauth', access: 'access-token', refresh: 'refresh-token' } };
  sandbox.write(join(sandbox.env.HOME!, '.local/share/opencode/auth.json'), JSON.stringify(login));
  const provider = { mine: { options: { apiKey: 'inline-key', baseURL: 'http://127.0.0.1' } } };
  const secrets = await secretsOf('opencode', {
    ...sandbox.env,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider }),
  });
  sandbox.remove();
  expect(secrets).toEqual(['inline-key', 'access-token', 'refresh-token']);
});

it("spells out an agent's tools in Claude Code's own names", () => {
  const agent = {
    tools: ['*_file', 'Grep', 'CronList'],
    disallowedTools: ['edit_*', 'Bash(rm:*)'],
    maxSteps: 7,
  };
  expect(launchOf('claude-code', agent, {}).sessionMeta).toMatchObject({
    claudeCode: {
      options: {
        tools: ['Read', 'Write', 'Edit', 'NotebookEdit', 'Grep', 'CronList'],
        disallowedTools: ['Edit', 'NotebookEdit', 'edit_*', 'Bash(rm:*)'],
        maxTurns: 7,
      },
    },
  });
});

it('lets a boss on Claude Code answer requests, whatever it is disallowed', () => {
  const { sessionMeta } = launchOf(
    'claude-code',
    { disallowedTools: ['mcp__*', 'mcp__muster', 'mcp__db'] },
    {},
  );
  expect(sessionMeta).toMatchObject({ claudeCode: { options: { disallowedTools: ['mcp__db'] } } });
});

it.each([
  [{}, null, 'read-only'],
  [{ canRunCommands: true, canDeleteFiles: true }, ['api'], 'read-only'],
  [{ canRunCommands: true, canDeleteFiles: true }, null, 'workspace-write'],
])('puts Codex with %j and the folders %j in the mode %s', (permissions, folders, mode) => {
  const authority = { permissions: withDefaults(permissions, { isSupervisor: true }), folders };
  expect(launchOf('codex', { authority }, {}).env.INITIAL_AGENT_MODE).toBe(mode);
});

it("reads the checkout's rules for Claude Code, and ties their paths to the worktree", async () => {
  const sandbox = new Sandbox();
  const deny = [
    'Read(.env)',
    'Read(./keys/**)',
    'Edit(/docs)',
    'Read(~/.ssh/**)',
    'Read(//etc/**)',
    'Bash(./x)',
    7,
  ];
  sandbox.write(
    '.claude/settings.local.json',
    `\uFEFF${JSON.stringify({ permissions: { deny, allow: null } })}`,
  );
  const rules = await rulesOf('claude-code', { root: '/tree', checkout: sandbox.work });
  sandbox.remove();
  expect(rules).toEqual({
    allow: [],
    ask: [],
    deny: ['Read(//tree/**/.env)', 'Read(//tree/keys/**)', 'Edit(//tree/docs)', ...deny.slice(3, -1)],
  });
});

it.each(['claude-code', 'codex', 'opencode'] as const)('lets %s wait days for its sub-agents', (profile) => {
  const coordination = { name: 'muster', url: 'http://127.0.0.1/mcp', headers: {} };
  expect(JSON.stringify(launchOf(profile, { coordination }, {}).env)).toMatch(/timeout\w*\W+691200/i);
});
