import type { LanguageModelV3Usage } from '@ai-sdk/provider';
import type { Usage } from '@muster/contracts';
import { calcPrice, type PriceCalculationResult, type Usage as Counts } from '@pydantic/genai-prices';
import type { Connection } from './providers';

/** Uses the prices that come with the library, which fetches none unless it is told to. */
function lookUp({ provider, url, languageModel }: Connection, counts: Counts): PriceCalculationResult {
  // A model's name says nothing of what an unknown server charges for it.
  const seller = provider === 'openai-compatible' ? { providerApiUrl: url } : { providerId: provider };
  try {
    return calcPrice(counts, languageModel.modelId, seller);
  } catch {
    // It throws at counts that do not add up, which is no reason to lose an answer.
    return null;
  }
}

export function knownContextWindow(connection: Connection): number | undefined {
  return lookUp(connection, {})?.model.context_window;
}

/** What one call used. What is not known is left out. */
export function usageOf(connection: Connection, counts: LanguageModelV3Usage): Usage | undefined {
  const { total: inputTokens, cacheRead, cacheWrite } = counts.inputTokens;
  const outputTokens = counts.outputTokens.total;
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const price = lookUp(connection, {
    input_tokens: inputTokens,
    output_tokens: outputTokens,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  });
  const isPriced = price !== null && Object.keys(price.model_price).length > 0;
  return {
    inputTokens,
    outputTokens,
    totalTokens: inputTokens + outputTokens,
    ...(cacheRead ? { cachedInputTokens: cacheRead } : {}),
    ...(isPriced && { costUsd: price.total_price }),
  };
}
