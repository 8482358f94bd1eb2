import { didYouMean } from '@muster/contracts';

/** Each search reads every candidate, so all of them together may read only this many characters. */
const SEARCH_BUDGET = 2_000_000;

/** `didYouMean` for many words against one list. Words past the budget get no suggestion. */
export function suggester(candidates: readonly string[]): (word: string) => string {
  const cost = candidates.reduce((sum, candidate) => sum + candidate.length + 1, 1);
  const suggestions = new Map<string, string>();
  return (word) => {
    if (!suggestions.has(word) && suggestions.size * cost < SEARCH_BUDGET) {
      suggestions.set(word, didYouMean(word, candidates));
    }
    return suggestions.get(word) ?? '';
  };
}
