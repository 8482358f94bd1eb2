import { headOf } from '@muster/contracts';

/** Text on one line, without control characters, cut to `maxLength` with an ellipsis. */
export function oneLine(text: string, maxLength: number): string {
  return headOf(
    text
      .normalize()
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    maxLength,
  );
}

export function quoted(text: string): string {
  return `"${oneLine(text, 200)}"`;
}

/** The first few items, and how many are left out. */
export function listed(items: readonly string[], shown = 5): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
