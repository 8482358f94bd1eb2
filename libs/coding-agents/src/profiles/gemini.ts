import { type Environment, firstSet, objectAt, readSettings, readText, under } from '../machine';
import type { Profile } from './profile';

const LOGIN_OF_AUTH_TYPE = new Map([
  ['oauth-personal', 'a Google account'],
  ['vertex-ai', 'Google Vertex AI'],
  ['compute-default-credentials', 'Google Cloud default credentials'],
]);

function configFile(env: Environment, name: string): string | undefined {
  return under(env.GEMINI_CLI_HOME || env.HOME, '.gemini', name);
}

export const gemini: Profile = {
  title: 'Gemini CLI',
  program: 'gemini',
  adapter: { package: '@google/gemini-cli', version: '0.72.0', command: 'gemini' },
  loginHint: 'Run "gemini" and sign in, or set GEMINI_API_KEY.',

  variables: () => [
    'GEMINI_API_KEY*',
    'GEMINI_MODEL',
    'GEMINI_CLI_HOME',
    'GEMINI_CLI_TRUST_WORKSPACE',
    'GOOGLE_API_KEY',
    'GOOGLE_APPLICATION_CREDENTIALS',
    'GOOGLE_CLOUD_PROJECT*',
    'GOOGLE_CLOUD_LOCATION',
    'GOOGLE_GEMINI_BASE_URL',
    'GOOGLE_VERTEX_BASE_URL',
    'GOOGLE_GENAI_*',
  ],

  credentialFiles: (env) => [configFile(env, 'oauth_creds.json')],

  /** Over ACP, Gemini CLI takes the way of logging in from its settings, and otherwise wants a key. */
  async findLogin(env) {
    const settings = await readSettings(configFile(env, 'settings.json'));
    const { selectedType } = objectAt(settings, 'security', 'auth');
    const chosen = LOGIN_OF_AUTH_TYPE.get(String(selectedType)) ?? firstSet(env, ['GEMINI_API_KEY']);
    if (chosen) return chosen;
    const saved = /^[ \t]*(export[ \t]+)?GEMINI_API_KEY[ \t]*=[ \t]*\S/m.test(
      await readText(configFile(env, '.env')),
    );
    return saved || selectedType === 'gemini-api-key' ? 'a saved API key' : null;
  },

  launch: (agent) => ({
    args: ['--acp', ...(agent.model ? [`--model=${agent.model}`] : [])],
    env: { NO_BROWSER: 'true' },
    mode: 'default',
    preamble: agent.systemPrompt,
  }),
};
