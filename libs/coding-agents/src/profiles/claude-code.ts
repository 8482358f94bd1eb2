import { execa } from 'execa';
import { createHash } from 'node:crypto';
import {
  type Environment,
  findProgram,
  firstSet,
  isSwitchedOn,
  objectAt,
  readSettings,
  under,
} from '../machine';
import { readProjectRules, rulesFor } from './claude-code-rules';
import { toolOptionsOf } from './claude-code-tools';
import { MCP_TOOL_TIMEOUT_MS, type Profile } from './profile';

const KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'];

/** A cloud's general credentials are handed over only while its switch is on. */
const CLOUDS = [
  { title: 'Amazon Bedrock', switch: 'CLAUDE_CODE_USE_BEDROCK', variables: ['AWS_*'] },
  {
    title: 'Google Vertex AI',
    switch: 'CLAUDE_CODE_USE_VERTEX',
    variables: ['CLOUD_ML_REGION', 'VERTEX_REGION_*', 'GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_CLOUD_*'],
  },
  { title: 'Microsoft Foundry', switch: 'CLAUDE_CODE_USE_FOUNDRY', variables: ['AZURE_*'] },
];

const KEYCHAIN_TIMEOUT_MS = 3000;

function configFile(env: Environment, name: string): string | undefined {
  return under(env.CLAUDE_CONFIG_DIR || under(env.HOME, '.claude'), name);
}

function stateFile(env: Environment): string | undefined {
  return under(env.CLAUDE_CONFIG_DIR || env.HOME, '.claude.json');
}

function loginInVariables(variables: Record<string, unknown>): string | undefined {
  return CLOUDS.find((cloud) => isSwitchedOn(variables[cloud.switch]))?.title ?? firstSet(variables, KEYS);
}

/** Asks only whether the item exists, which neither reads the secret nor opens a dialog. */
async function isInKeychain(service: string, env: Environment): Promise<boolean> {
  const security = await findProgram('security', env);
  if (!security) return false;
  const folder = env.CLAUDE_CONFIG_DIR?.normalize('NFC');
  const suffix = folder ? `-${createHash('sha256').update(folder).digest('hex').slice(0, 8)}` : '';
  const { failed } = await execa(security, ['find-generic-password', '-s', service + suffix], {
    env: { HOME: env.HOME },
    extendEnv: false,
    stdio: 'ignore',
    timeout: KEYCHAIN_TIMEOUT_MS,
    reject: false,
  });
  return !failed;
}

export const claudeCode: Profile = {
  title: 'Claude Code',
  program: 'claude',
  adapter: {
    package: '@agentclientprotocol/claude-agent-acp',
    version: '0.49.0',
    command: 'claude-agent-acp',
  },
  loginHint: 'Run "claude" and type /login, or set ANTHROPIC_API_KEY.',

  variables: (env) => [
    'ANTHROPIC_*',
    'CLAUDE_CONFIG_DIR',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CLAUDE_CODE_EXECUTABLE',
    'CLAUDE_CODE_USE_*',
    'CLAUDE_CODE_SKIP_*',
    'CLAUDE_CODE_DISABLE_*',
    'CLAUDE_CODE_MAX_*',
    'CLAUDE_CODE_CLIENT_*',
    'API_TIMEOUT_MS',
    'MAX_THINKING_TOKENS',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
    ...CLOUDS.filter((cloud) => isSwitchedOn(env[cloud.switch])).flatMap((cloud) => cloud.variables),
  ],

  credentialFiles: (env) => [
    configFile(env, '.credentials.json'),
    configFile(env, 'settings.json'),
    stateFile(env),
  ],

  async findLogin(env, platform) {
    const inEnvironment = loginInVariables(env);
    if (inEnvironment) return inEnvironment;

    const settings = await readSettings(configFile(env, 'settings.json'));
    const inSettings = loginInVariables(objectAt(settings, 'env')) ?? firstSet(settings, ['apiKeyHelper']);
    if (inSettings) return `${inSettings} in its settings`;

    const credentials = await readSettings(configFile(env, '.credentials.json'));
    if (objectAt(credentials, 'claudeAiOauth').accessToken) return 'a Claude subscription';
    if (platform === 'darwin') {
      if (await isInKeychain('Claude Code-credentials', env)) return 'a Claude login in the keychain';
      if (await isInKeychain('Claude Code', env)) return 'an API key in the keychain';
    }
    return (await readSettings(stateFile(env))).primaryApiKey ? 'a saved API key' : null;
  },

  readRules: readProjectRules,

  launch(agent) {
    const options = {
      ...toolOptionsOf(agent),
      ...(agent.maxSteps && { maxTurns: agent.maxSteps }),
      settings: { permissions: rulesFor(agent) },
    };
    return {
      args: [],
      env: {
        ...(agent.model && { ANTHROPIC_MODEL: agent.model }),
        MCP_TOOL_TIMEOUT: String(MCP_TOOL_TIMEOUT_MS),
        // Otherwise its first model call may be made before its MCP servers have listed their tools.
        MCP_CONNECTION_NONBLOCKING: 'false',
      },
      appliesLimits: true,
      // Not "bypassPermissions": Claude Code refuses that mode to root, and it would never ask.
      mode: 'default',
      sessionMeta: {
        ...(agent.systemPrompt && { systemPrompt: { append: agent.systemPrompt } }),
        claudeCode: { options },
      },
    };
  },
};
