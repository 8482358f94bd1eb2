import type { LanguageModelV3Usage } from '@ai-sdk/provider';
import type { Price, Usage } from '@muster/contracts';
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

function costOf(connection: Connection, counts: Counts, own: Price | undefined): number | undefined {
  if (own) {
    const { input_tokens: all = 0, output_tokens: output = 0, cache_read_tokens: cached = 0 } = counts;
    return ((all - cached) * own.input + cached * (own.cachedInput ?? own.input) + output * own.output) / 1e6;
  }
  const listed = lookUp(connection, counts);
  return listed && Object.keys(listed.model_price).length > 0 ? listed.total_price : undefined;
}

/** Writing to a provider's cache can cost more than plain input. Undefined if the price is unknown. */
export function highestCostOf(
  connection: Connection,
  input: number,
  output: number,
  own: Price | undefined,
): number | undefined {
  const counts = { input_tokens: input, output_tokens: output };
  const plain = costOf(connection, counts, own);
  return plain && Math.max(plain, costOf(connection, { ...counts, cache_write_tokens: input }, own) ?? 0);
}

/** What one call used. What is not known is left out. */
export function usageOf(
  connection: Connection,
  counts: LanguageModelV3Usage,
  own: Price | undefined,
): Usage | undefined {
  const { total: inputTokens, cacheRead, cacheWrite } = counts.inputTokens;
  const outputTokens = counts.outputTokens.total;
  if (inputTokens === undefined || outputTokens === undefined) return undefined;
  const costUsd = costOf(
    connection,
    {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
    },
    own,
  );
  return {
    inputTokens,
    outputTokens,
    totalTokens: inputTokens + outputTokens,
    ...(cacheRead ? { cachedInputTokens: cacheRead } : {}),
    ...(costUsd !== undefined && { costUsd }),
  };
}
