import type { Page } from '@muster/contracts';

/** Makes a page from rows read with `LIMIT limit + 1`. The cursor is the `seq` of its last row. */
export function toPage<Row extends { seq: number }, Item>(
  rows: Row[],
  limit: number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toItem), nextCursor: last ? String(last.seq) : null };
}

/** The lowest and highest UUID that begin with `prefix`, so that an index finds them. Nulls without one. */
export function uuidRange(prefix: string | undefined): [string, string] | [null, null] {
  if (prefix === undefined) return [null, null];
  const digits = prefix.replaceAll('-', '').slice(0, 32);
  return [digits.padEnd(32, '0'), digits.padEnd(32, 'f')];
}

/**
 * A WHERE clause of the comparisons that have a value, such as `{'status =': status}`. Each mix of filters becomes
 * a statement of its own, which can use its own index. The keys are SQL and must never come from a user.
 */
export function conditions(comparisons: Record<string, unknown>): { where: string; parameters: unknown[] } {
  const given = Object.entries(comparisons).filter(([, value]) => value !== undefined && value !== null);
  const where = given.map(([comparison], index) => `${comparison} $${index + 1}`).join(' AND ');
  return { where: where || 'true', parameters: given.map(([, value]) => value) };
}
