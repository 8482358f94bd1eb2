import { type Environment, firstSet, objectAt, parseSettings, readSettings, under } from '../machine';
import { MCP_TOOL_TIMEOUT_MS, mustAskAbout, type Profile } from './profile';

const KEYS = [
  'OPENCODE_API_KEY',
  'ANTHROPIC_API_KEY',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'DEEPSEEK_API_KEY',
  'GROQ_API_KEY',
  'MISTRAL_API_KEY',
  'XAI_API_KEY',
];

function authFile(env: Environment): string | undefined {
  return under(env.XDG_DATA_HOME || under(env.HOME, '.local', 'share'), 'opencode', 'auth.json');
}

function configFiles(env: Environment): (string | undefined)[] {
  const folders = [
    under(env.XDG_CONFIG_HOME || under(env.HOME, '.config'), 'opencode'),
    env.OPENCODE_CONFIG_DIR,
  ];
  const files = folders.flatMap((folder) => [
    under(folder, 'opencode.json'),
    under(folder, 'opencode.jsonc'),
  ]);
  return [...files, env.OPENCODE_CONFIG];
}

export const opencode: Profile = {
  title: 'opencode',
  program: 'opencode',
  adapter: { package: 'opencode-ai', version: '1.19.5', command: 'opencode' },
  loginHint: 'Run "opencode auth login", or set the API key of a provider.',

  variables: () => [
    ...KEYS,
    'ANTHROPIC_BASE_URL',
    'OPENAI_BASE_URL',
    'OPENCODE_CONFIG*',
    'OPENCODE_DISABLE_*',
    'OPENCODE_PERMISSION',
  ],

  credentialFiles: (env) => [authFile(env), ...configFiles(env)],

  async findLogin(env) {
    if (Object.keys(await readSettings(authFile(env))).length > 0) return 'a saved login';
    const configs = [
      parseSettings(env.OPENCODE_CONFIG_CONTENT),
      ...(await Promise.all(configFiles(env).map(readSettings))),
    ];
    const hasProvider = configs.some((config) => Object.keys(objectAt(config, 'provider')).length > 0);
    return hasProvider ? 'a provider in its settings' : (firstSet(env, KEYS) ?? null);
  },

  launch(agent, env) {
    const { commands, edits } = mustAskAbout(agent);
    const own = parseSettings(env.OPENCODE_CONFIG_CONTENT);
    const config = {
      ...own,
      experimental: { mcp_timeout: MCP_TOOL_TIMEOUT_MS, ...objectAt(own, 'experimental') },
      ...(agent.model && { model: agent.model }),
    };
    // Left to itself, opencode asks about neither.
    const permission = {
      ...parseSettings(env.OPENCODE_PERMISSION),
      ...(commands && { bash: 'ask' }),
      ...(edits && { edit: 'ask' }),
    };
    return {
      args: ['acp'],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_PERMISSION: JSON.stringify(permission),
        OPENCODE_DISABLE_AUTOUPDATE: '1',
      },
      preamble: agent.systemPrompt,
    };
  },
};
