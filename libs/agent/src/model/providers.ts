import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModelV3 } from '@ai-sdk/provider';
import {
  type AgentDefinition,
  type Failure,
  LLM_PROVIDERS,
  type LlmProvider,
  type Login,
  PROVIDER_VARIABLES,
} from '@muster/contracts';
import { hostname } from 'node:os';
import { fetchChatLeniently } from './lenient-chat';
import { fingerprintOf } from './login-gate';
import type { Endpoint } from './model-error';

interface Provider {
  title: string;
  /** A provider without one is the user's own server, which may need no key. */
  defaultUrl?: string;
  connect(settings: { baseURL: string; apiKey: string | undefined }, model: string): LanguageModelV3;
}

/** The makers' own SDKs take a base URL without its version, and the AI SDK takes one with it. */
function withVersion(url: string, version: string): string {
  return /\/v\d\w*$/.test(url) ? url : `${url}/${version}`;
}

const PROVIDERS: Record<LlmProvider, Provider> = {
  anthropic: {
    title: 'Anthropic',
    defaultUrl: 'https://api.anthropic.com',
    connect: ({ baseURL, apiKey }, model) =>
      createAnthropic({ baseURL: withVersion(baseURL, 'v1'), apiKey })(model),
  },
  openai: {
    title: 'OpenAI',
    defaultUrl: 'https://api.openai.com/v1',
    connect: (settings, model) => createOpenAI(settings).responses(model),
  },
  google: {
    title: 'Google',
    defaultUrl: 'https://generativelanguage.googleapis.com',
    connect: ({ baseURL, apiKey }, model) =>
      createGoogleGenerativeAI({ baseURL: withVersion(baseURL, 'v1beta'), apiKey })(model),
  },
  'openai-compatible': {
    title: 'The model server',
    // The SDK files a Gemini thought signature under this name, and looks for it again under "google".
    connect: (settings, model) =>
      createOpenAICompatible({ ...settings, name: 'google', includeUsage: true, fetch: fetchChatLeniently })(
        model,
      ),
  },
};

export interface Connection extends Endpoint {
  provider: LlmProvider;
  url: string;
  login: Login;
  languageModel: LanguageModelV3;
}

function isPlainHttpUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && username === '' && password === '';
}

function loginOf(provider: LlmProvider, url: string, apiKey: string | undefined): Login {
  const { host, hostname: server } = new URL(url);
  // Each machine has a localhost of its own.
  const machine = /^(localhost|127\.[\d.]+|\[::1\])$/.test(server) ? hostname() : undefined;
  const fingerprint = fingerprintOf(provider, url, apiKey, machine);
  return { fingerprint, name: `${provider}:${fingerprint.slice(0, 6)} at ${host}` };
}

/** Finds an agent's model through the runner's environment, or says what is missing. It sends nothing. */
export function connect({ provider, model }: AgentDefinition, env: NodeJS.ProcessEnv): Connection | Failure {
  if (!provider)
    return {
      reason: 'agent_error',
      message: `The agent needs a provider: one of ${LLM_PROVIDERS.join(', ')}.`,
    };
  if (!model) return { reason: 'agent_error', message: `The agent needs a model, as ${provider} names it.` };

  const { title, defaultUrl, connect } = PROVIDERS[provider];
  const { keys: keyVariables, urls: urlVariables } = PROVIDER_VARIABLES[provider];
  const choose = (names: [string, ...string[]]): string =>
    names.find((name) => env[name]?.trim()) ?? names[0];
  const keyVariable = choose(keyVariables);
  const urlVariable = choose(urlVariables);
  const apiKey = env[keyVariable]?.trim() || undefined;
  const url = env[urlVariable]?.trim().replace(/\/+$/, '') || defaultUrl;
  const needs = (what: string): Failure => ({
    reason: 'not_logged_in',
    message: `The provider ${provider} needs ${what}. Set it in the runner's environment, and restart the runner.`,
  });

  if (!url || !isPlainHttpUrl(url))
    return needs(`an http or https URL, with no login in it, in ${urlVariable}`);
  if (!apiKey && defaultUrl) return needs(`an API key in ${keyVariable}`);
  if (apiKey && /[^ -~]/.test(apiKey))
    return needs(`an API key of plain characters on one line in ${keyVariable}`);
  return {
    provider,
    title,
    keyVariable,
    urlVariable,
    url,
    login: loginOf(provider, url, apiKey),
    languageModel: connect({ baseURL: url, apiKey }, model),
  };
}
