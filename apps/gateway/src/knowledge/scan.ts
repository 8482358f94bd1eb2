import type { Page } from '@muster/contracts';

/** How many items a source is asked for at once. It never changes, so that a cursor can count into a page. */
export const SOURCE_PAGE = 500;
const MAX_READS = 40;

export type Source<T> = (cursor: string | undefined) => Promise<Page<T>>;

export function mapped<From, To>(source: Source<From>, toItems: (item: From) => To[]): Source<To> {
  return async (cursor) => {
    const { items, nextCursor } = await source(cursor);
    return { items: items.flatMap(toItems), nextCursor };
  };
}

export function fixed<T>(items: T[]): Source<T> {
  return async () => ({ items, nextCursor: null });
}

/**
 * One page of the wanted items of several sources, taken in turn. The cursor names a source, a page of it and a
 * place in that page. A search that has read much and found little gives a short page with a cursor.
 */
export async function scan<T>(
  sources: Source<T>[],
  { cursor = '0..0', limit }: { cursor?: string; limit: number },
  isWanted: (item: T) => boolean = () => true,
): Promise<Page<T>> {
  const [first, firstPage, firstItem] = cursor.split('.');
  let at = { source: Number(first), page: firstPage ?? '', item: Number(firstItem) };
  const items: T[] = [];
  for (let reads = 0; reads < MAX_READS; reads++) {
    const page = await sources[at.source]?.(at.page || undefined);
    if (!page) break;
    for (const item of page.items.slice(at.item)) {
      if (isWanted(item)) {
        if (items.length === limit) return { items, nextCursor: `${at.source}.${at.page}.${at.item}` };
        items.push(item);
      }
      at.item++;
    }
    at = { source: at.source + (page.nextCursor ? 0 : 1), page: page.nextCursor ?? '', item: 0 };
  }
  return { items, nextCursor: at.source < sources.length ? `${at.source}.${at.page}.0` : null };
}
