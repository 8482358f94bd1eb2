import type { LlmProvider } from './agent';

type Names = [string, ...string[]];

/** Where a runner finds each provider's key and address. In each list, the first that is set counts. */
export const PROVIDER_VARIABLES: Record<LlmProvider, { keys: Names; urls: Names }> = {
  anthropic: { keys: ['ANTHROPIC_API_KEY'], urls: ['ANTHROPIC_BASE_URL'] },
  openai: { keys: ['OPENAI_API_KEY'], urls: ['OPENAI_BASE_URL'] },
  google: {
    keys: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    urls: ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_GENERATIVE_AI_BASE_URL'],
  },
  'openai-compatible': { keys: ['OPENAI_API_KEY'], urls: ['OPENAI_BASE_URL'] },
};
