import type { UsageGroup } from '@muster/contracts';
import { count, dollars } from '../ui/numbers';

/** Such as "$0.42 · 12K tokens". Nothing if no model was used. */
export function costOf(usage: UsageGroup[]): string | undefined {
  const tokens = usage.reduce((sum, group) => sum + group.inputTokens + group.outputTokens, 0);
  const known = usage.reduce((sum, group) => sum + group.knownCostUsd, 0);
  if (tokens === 0 && known === 0) return undefined;
  const partly = known > 0 ? `At least ${dollars(known)}` : 'Price unknown';
  return `${usage.some(({ costUsd }) => costUsd === null) ? partly : dollars(known)} · ${count(tokens)} tokens`;
}
