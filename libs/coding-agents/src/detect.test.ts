import { ACP_PROFILES } from '@muster/contracts';
import { Sandbox } from '@muster/testing';
import { join, relative } from 'node:path';
import { chooseAgent, detectAgent, detectAgents } from './detect';
import { claudeCode } from './profiles/claude-code';

let sandbox: Sandbox;
beforeEach(() => (sandbox = new Sandbox()));
afterEach(() => sandbox.remove());

const machine = (env = {}) => ({ env: { ...sandbox.env, ...env }, home: sandbox.env.MUSTER_HOME! });
const save = (name: string, text: string) => sandbox.write(join(sandbox.env.HOME!, name), text);
const addProgram = (name: string, body = '') =>
  sandbox.write(join(sandbox.bin, name), `#!/bin/sh\n${body}\n`, 0o755);

it('finds nothing on a bare machine, or with no environment at all', async () => {
  const nothing = ACP_PROFILES.map((profile) => ({ profile, installed: false, adapter: null, login: null }));
  expect(await detectAgents(machine())).toMatchObject(nothing);
  expect(await detectAgents({ ...machine(), env: {} })).toMatchObject(nothing);
});

it('finds programs and adapters on PATH, but not in a relative entry', async () => {
  addProgram('claude');
  const adapter = addProgram('codex-acp');
  expect((await detectAgents(machine())).slice(0, 2)).toMatchObject([
    { installed: true, adapter: null },
    { installed: false, adapter },
  ]);
  expect(await detectAgent('codex', machine({ PATH: relative('.', sandbox.bin) }))).toMatchObject({
    adapter: null,
  });
});

it.each([
  ['claude-code', { ANTHROPIC_API_KEY: 'secret' }, 'ANTHROPIC_API_KEY'],
  ['claude-code', { ANTHROPIC_API_KEY: ' ', CLAUDE_CODE_USE_BEDROCK: '0' }, null],
  ['claude-code', { CLAUDE_CODE_USE_BEDROCK: '1' }, 'Amazon Bedrock'],
  ['codex', { OPENAI_API_KEY: 'secret' }, 'OPENAI_API_KEY'],
  ['gemini', { GEMINI_API_KEY: 'secret' }, 'GEMINI_API_KEY'],
  ['opencode', { OPENROUTER_API_KEY: 'secret' }, 'OPENROUTER_API_KEY'],
] as const)('%s with %j is logged in with %s', async (profile, env, login) => {
  expect(await detectAgent(profile, machine(env))).toMatchObject({ login });
});

it.each([
  [
    'claude-code',
    '.claude/.credentials.json',
    '{"claudeAiOauth":{"accessToken":"secret"}}',
    'a Claude subscription',
  ],
  ['claude-code', '.claude/.credentials.json', '{"mcpOAuth":{}}', null],
  ['claude-code', '.claude/.credentials.json', '['.repeat(100_000), null],
  [
    'claude-code',
    '.claude/settings.json',
    '\uFEFF{\r\n"apiKeyHelper":"get-key"}\r\n',
    'apiKeyHelper in its settings',
  ],
  [
    'claude-code',
    '.claude/settings.json',
    '{"env":{"CLAUDE_CODE_USE_VERTEX":"1"}}',
    'Google Vertex AI in its settings',
  ],
  ['claude-code', '.claude.json', '{"primaryApiKey":"secret"}', 'a saved API key'],
  [
    'codex',
    '.codex/auth.json',
    '{"OPENAI_API_KEY":null,"tokens":{"access_token":"secret"}}',
    'a ChatGPT subscription',
  ],
  ['codex', '.codex/config.toml', 'model_provider = "ollama"', 'a provider in its settings'],
  ['codex', '.codex/config.toml', 'model_provider = "openai"', null],
  [
    'gemini',
    '.gemini/settings.json',
    '{"security":{"auth":{"selectedType":"oauth-personal"}}}',
    'a Google account',
  ],
  ['gemini', '.gemini/.env', 'GEMINI_API_KEY=secret', 'a saved API key'],
  [
    'opencode',
    '.local/share/opencode/auth.json',
    '{"openai":{"type":"api","key":"secret"}}',
    'a saved login',
  ],
  ['opencode', '.local/share/opencode/auth.json', '{}', null],
  [
    'opencode',
    '.config/opencode/opencode.jsonc',
    '// Mine\n{"provider":{"local":{},}}',
    'a provider in its settings',
  ],
] as const)('reads the login of %s from %s (%#)', async (profile, file, text, login) => {
  save(file, text);
  expect(await detectAgent(profile, machine())).toMatchObject({ login });
});

it("asks the keychain on macOS whether Claude Code's item exists, and not for its secret", async () => {
  addProgram('security', 'test "$*" = "find-generic-password -s Claude Code-credentials"');
  expect(await claudeCode.findLogin(sandbox.env, 'darwin')).toBe('a Claude login in the keychain');
  expect(
    await claudeCode.findLogin({ ...sandbox.env, CLAUDE_CONFIG_DIR: sandbox.work }, 'darwin'),
  ).toBeNull();
  expect(await claudeCode.findLogin(sandbox.env, 'linux')).toBeNull();
});

it('chooses among those logged in: one that is ready, then one that is installed, then the first', async () => {
  const chosen = async (env = {}) => chooseAgent(await detectAgents(machine(env)))?.profile;
  const keys = { OPENAI_API_KEY: 'secret', GEMINI_API_KEY: 'secret' };
  addProgram('claude-agent-acp');
  expect(await chosen()).toBeUndefined();
  expect(await chosen(keys)).toBe('codex');
  addProgram('codex');
  expect(await chosen({ ...keys, ANTHROPIC_API_KEY: 'secret' })).toBe('claude-code');
  addProgram('gemini');
  expect(await chosen(keys)).toBe('gemini');
});

it('prefers the agent that the user has to one that merely shares a key', async () => {
  addProgram('codex');
  save('.codex/auth.json', '{"tokens":{"access_token":"secret"}}');
  expect(chooseAgent(await detectAgents(machine({ ANTHROPIC_API_KEY: 'secret' })))?.profile).toBe('codex');
});
