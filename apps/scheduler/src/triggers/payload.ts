import { headOf, TRIGGER_LIMITS } from '@muster/contracts';

interface Bounds {
  text: number;
  items: number;
  depth: number;
}

/** The last one always fits. */
const EVER_TIGHTER: Bounds[] = [
  { text: Infinity, items: Infinity, depth: 32 },
  { text: 4000, items: 200, depth: 8 },
  { text: 1000, items: 100, depth: 3 },
  { text: 200, items: 50, depth: 2 },
  { text: 100, items: 20, depth: 1 },
];

function within(value: unknown, bounds: Bounds, depth = 0): unknown {
  if (typeof value === 'string') return headOf(value, bounds.text);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === bounds.depth) return '…';
  if (Array.isArray(value))
    return value.slice(0, bounds.items).map((item) => within(item, bounds, depth + 1));
  const fields = Object.entries(value).slice(0, bounds.items);
  return Object.fromEntries(
    fields.map(([name, item]) => [headOf(name, bounds.text), within(item, bounds, depth + 1)]),
  );
}

/** A payload as JSON of bounded length. A large one loses detail, and stays JSON that a command can parse. */
export function payloadText(payload: unknown): { text: string; isShortened: boolean } {
  let text = '';
  const step = EVER_TIGHTER.findIndex((bounds) => {
    text = JSON.stringify(within(payload, bounds));
    return text.length <= TRIGGER_LIMITS.payload;
  });
  return { text, isShortened: step !== 0 };
}
