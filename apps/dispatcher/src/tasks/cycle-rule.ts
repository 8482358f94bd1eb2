import { groupBy } from '@muster/contracts';
import { findCycles } from '@muster/plans';

export interface KeyLink {
  key: string;
  waitsFor: string;
}

const MAX_KEYS_SHOWN = 20;

/** Names a cycle among these links, if there is one. */
export function describeCycle(links: KeyLink[]): string | undefined {
  const grouped = [...groupBy(links, ({ key }) => key)];
  const [cycle] = findCycles(
    new Map(grouped.map(([key, own]) => [key, own.map(({ waitsFor }) => waitsFor)])),
  );
  if (!cycle) return undefined;
  const shown = cycle.length > MAX_KEYS_SHOWN ? [...cycle.slice(0, MAX_KEYS_SHOWN), '…'] : cycle;
  return (
    `That would make a cycle, in which each task waits for the next: ${[...shown, cycle[0]].join(' → ')}. ` +
    'A parent waits for its subtasks. Nothing was changed.'
  );
}
