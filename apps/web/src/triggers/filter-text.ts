import type { TriggerFilter } from '@muster/contracts';
import { pairsIn } from '../ui/field-text';

/** One `path=value` a line. A path that may have several values has several lines. */
export function filterText(filter: TriggerFilter = {}): string {
  return Object.entries(filter)
    .flatMap(([path, values]) => values.map((value) => `${path}=${value}`))
    .join('\n');
}

export function filterIn(text: string | undefined): TriggerFilter {
  const filter = new Map<string, string[]>();
  for (const [path, value] of pairsIn('filter', text)) filter.set(path, [...(filter.get(path) ?? []), value]);
  return Object.fromEntries(filter);
}
