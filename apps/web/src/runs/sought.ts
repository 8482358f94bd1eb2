/** Matches what a search for `query` finds: each word, and each phrase whatever stands between its words. */
export function patternOf(query: string | undefined): RegExp | undefined {
  const phrases = (query?.match(/"[^"]*"|[^\s"]+/g) ?? [])
    .map((term) => term.match(/[\p{L}\p{N}\p{M}]+/gu)?.join(String.raw`[^\p{L}\p{N}]{1,20}`))
    .filter(Boolean);
  return phrases.length > 0 ? new RegExp(`(${phrases.join('|')})`, 'iu') : undefined;
}
