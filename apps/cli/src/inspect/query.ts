/** Joins the arguments of a search. The shell has taken the quotes off a phrase, so they are put back. */
export function queryOf(words: string[]): string {
  return words.map((word) => (/^[^"]*\s[^"]*$/.test(word) ? `"${word}"` : word)).join(' ');
}
