import type { TriggerFilter } from '@muster/contracts';

/** `*` stands for any text. It never backtracks, since the text comes from outside. */
function fits(text: string, pattern: string): boolean {
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop();
  if (tail === undefined) return text === head;
  let place = head.length;
  for (const part of parts) {
    const found = text.indexOf(part, place);
    if (found < 0) return false;
    place = found + part.length;
  }
  return text.startsWith(head) && text.endsWith(tail) && place <= text.length - tail.length;
}

/** A list on the way stands for each of its items. */
function valuesAt(payload: unknown, path: string): unknown[] {
  let values = [payload].flat();
  for (const field of path.split('.')) {
    values = values.flatMap((value) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, field)
        ? (value as Record<string, unknown>)[field]
        : [],
    );
  }
  return values;
}

/** Each path must lead to one of its values. They are compared as text, so 7 equals "7". */
export function passes(filter: TriggerFilter | null | undefined, payload: unknown): boolean {
  return Object.entries(filter ?? {}).every(([path, patterns]) =>
    valuesAt(payload, path).some(
      (value) =>
        (value === null || typeof value !== 'object') &&
        patterns.some((pattern) => fits(String(value), String(pattern))),
    ),
  );
}
