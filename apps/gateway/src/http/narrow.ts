import { type Caller, LIMITS, type Narrowing, type Page, pageQuery, reaches } from '@muster/contracts';
import { requireProject } from '../tokens/rules';

const MOST_PAGES_SEARCHED = 20;

type Fields = Record<string, unknown>;
type Ask = (input: Fields) => Promise<unknown>;

/** The item as the caller may see it, or nothing. */
function visible(caller: Caller, field: Narrowing, item: Fields): Fields[] {
  if (field !== 'projects') return reaches(caller, item[field]) ? [item] : [];
  if (!Array.isArray(item.projects)) return [item];
  const projects = item.projects.filter((id) => reaches(caller, id));
  return projects.length > 0 ? [{ ...item, projects }] : [];
}

/** Fills a page with the items that `keep` keeps. After a long search, it gives a short page and a cursor. */
async function sift(input: Fields, ask: Ask, keep: (item: Fields) => Fields[]): Promise<unknown> {
  const limit = pageQuery.limit.safeParse(input.limit).data;
  if (limit === undefined) return ask(input); // The service says what is wrong with it.
  const read = (cursor: unknown, size: number): Promise<Page<Fields>> =>
    ask({ ...input, cursor, limit: size }) as Promise<Page<Fields>>;

  const items: Fields[] = [];
  let cursor = input.cursor;
  for (let pages = 1; ; pages++) {
    let page = await read(cursor, Math.min(LIMITS.pageSize, limit * 4 ** pages));
    const kept = page.items.flatMap((item, index) => (keep(item).length > 0 ? [index] : []));
    const firstSpare = kept[limit - items.length];
    // Only the service can give the cursor of an item in the middle of a page.
    if (firstSpare !== undefined) page = await read(cursor, firstSpare);
    items.push(...page.items.flatMap(keep));
    if (items.length >= limit || page.nextCursor === null || pages === MOST_PAGES_SEARCHED)
      return { ...page, items };
    cursor = page.nextCursor;
  }
}

export interface Narrowed {
  narrowedBy?: Narrowing;
  isPaged: boolean;
}

/** Asks a service on behalf of a caller, so that one who is limited to projects sees and changes only those. */
export async function askWithin(
  caller: Caller,
  { narrowedBy, isPaged }: Narrowed,
  input: Fields,
  ask: Ask,
): Promise<unknown> {
  if (caller.projects === null || narrowedBy === undefined || narrowedBy === 'nothing') return ask(input);
  if (narrowedBy === 'projectId') {
    const projectId = input.projectId ?? (caller.projects.length === 1 ? caller.projects[0] : undefined);
    if (projectId !== undefined || !isPaged) {
      requireProject(caller, projectId);
      return ask({ ...input, projectId });
    }
  }
  return sift(input, ask, (item) => visible(caller, narrowedBy, item));
}
