import {
  type Environment,
  firstSet,
  objectAt,
  parseSettings,
  readSettings,
  readText,
  under,
} from '../machine';
import { MCP_TOOL_TIMEOUT_MS, mustAskAbout, type Profile } from './profile';

const KEYS = ['CODEX_API_KEY', 'OPENAI_API_KEY'];

function configFile(env: Environment, name: string): string | undefined {
  return under(env.CODEX_HOME || under(env.HOME, '.codex'), name);
}

/** Used only when Codex has no login. The adapter's "api-key" method would save the key in the user's auth.json. */
function loginForThisRun(env: Environment): Record<string, string> {
  const key = firstSet(env, KEYS);
  if (!key) return {};
  const gateway = {
    providerName: 'OpenAI',
    baseUrl: env.OPENAI_BASE_URL || 'https://api.openai.com/v1',
    headers: { Authorization: `Bearer ${env[key]}` },
  };
  return { DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: 'gateway', _meta: { gateway } }) };
}

export const codex: Profile = {
  title: 'Codex',
  program: 'codex',
  adapter: { package: '@agentclientprotocol/codex-acp', version: '2.13.0', command: 'codex-acp' },
  loginHint: 'Run "codex login", or set OPENAI_API_KEY.',

  variables: () => [
    'OPENAI_*',
    'AZURE_OPENAI_API_KEY',
    'CODEX_API_KEY',
    'CODEX_HOME',
    'CODEX_PATH',
    'CODEX_CONFIG',
    'CODEX_CA_CERTIFICATE',
  ],

  credentialFiles: (env) => [configFile(env, 'auth.json')],

  async findLogin(env) {
    const config = await readText(configFile(env, 'config.toml'));
    if (/^[ \t]*model_provider[ \t]*=[ \t]*["'](?!openai["'])/m.test(config))
      return 'a provider in its settings';

    const saved = await readSettings(configFile(env, 'auth.json'));
    if (objectAt(saved, 'tokens').access_token) return 'a ChatGPT subscription';
    if (saved.OPENAI_API_KEY) return 'a saved API key';

    const usesKeyring = /^[ \t]*cli_auth_credentials_store[ \t]*=[ \t]*["'](keyring|auto)["']/m.test(config);
    return firstSet(env, KEYS) ?? (usesKeyring ? 'the system keyring' : null);
  },

  launch(agent, env) {
    const own = parseSettings(env.CODEX_CONFIG);
    const { coordination } = agent;
    const { commands, edits } = mustAskAbout(agent);
    const config = {
      ...own,
      // A server that comes by ACP can have no timeout of its own. One of the same name in here takes its place.
      ...(coordination && {
        mcp_servers: {
          ...objectAt(own, 'mcp_servers'),
          [coordination.name]: {
            url: coordination.url,
            http_headers: coordination.headers,
            tool_timeout_sec: MCP_TOOL_TIMEOUT_MS / 1000,
          },
        },
      }),
      ...(agent.model && { model: agent.model }),
    };
    return {
      args: [],
      env: {
        ...loginForThisRun(env),
        CODEX_CONFIG: JSON.stringify(config),
        // It never asks about what stays inside its sandbox. In the first, that is only reading.
        INITIAL_AGENT_MODE: commands || edits ? 'read-only' : 'workspace-write',
        NO_BROWSER: '1',
      },
      preamble: agent.systemPrompt,
    };
  },
};
