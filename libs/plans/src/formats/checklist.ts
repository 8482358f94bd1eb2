import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { type Checkbox, joinLines, type Line } from '../source/markdown';
import { contextOf, tick, titleOf, warnOfUnreadCheckboxes } from './checkboxes';
import type { Draft, Source } from './format';
import { draftOf, type Item } from './items';
import { orderSteps, Sequence, type Step } from './ordering';
import { labelled, paragraphs } from './prompt';
import { Warnings } from './warnings';

const PARALLEL = /^\[P\]\s*|\s\[P\]$/i;
const STATED_ORDER = /\b(?:depends on|blocked by)\b/i;
const KEY_LENGTH = 40;

interface Section {
  headings: string[];
  prose: Line[];
}

interface Entry {
  key: string;
  title: string;
  box: Checkbox;
  section: Section;
}

function slugOf(title: string): string {
  const words = title
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? ['item'];
  const slug = [...words.slice(0, KEY_LENGTH).join('-')];
  return slug.length <= KEY_LENGTH
    ? slug.join('')
    : slug
        .slice(0, KEY_LENGTH + 1)
        .join('')
        .replace(/-[^-]*$/, '');
}

/** Keys come from the words and not the position, so `--write-back` finds an item in a file edited meanwhile. */
function withDistinctKeys(entries: readonly Entry[]): Entry[] {
  const uses = new Map<string, number>();
  const use = (key: string): number => uses.set(key, (uses.get(key) ?? 0) + 1).get(key) ?? 1;
  for (const { key } of entries) use(key);
  return entries.map((entry) => {
    if (uses.get(entry.key) === 1) return entry;
    const identity = [...entry.section.headings, entry.box.parent?.text, entry.title].join('\n').normalize();
    const key = `${entry.key}.${bytesToHex(sha256(utf8ToBytes(identity))).slice(0, 6)}`;
    const count = use(key);
    return { ...entry, key: count === 1 ? key : `${key}.${count}` };
  });
}

function entriesOf(lines: readonly Line[]): Entry[] {
  const entries: Entry[] = [];
  let headings: NonNullable<Line['heading']>[] = [];
  let section: Section = { headings: [], prose: [] };
  for (const line of lines) {
    const { heading, checkbox: box, owner } = line;
    if (heading) {
      headings = [...headings.filter(({ level }) => level < heading.level), heading];
      section = { headings: headings.map(({ text }) => text.slice(0, 200)), prose: [] };
    } else if (box) {
      const title = box.text.replace(PARALLEL, '').trim();
      entries.push({ key: slugOf(title), title, box, section });
    } else if (!owner) section.prose.push(line);
  }
  return withDistinctKeys(entries);
}

function stepsOf(entries: readonly Entry[], keys: ReadonlyMap<Checkbox | undefined, string>): Step[] {
  const top = new Sequence([]);
  const inside = new Map<Checkbox | undefined, Sequence>();
  entries.forEach(({ key, box, section }, index) => {
    if (section !== entries[index - 1]?.section) top.divide();
    const siblings = (keys.has(box.parent) && inside.get(box.parent)) || top;
    inside.set(box, new Sequence(siblings.add(key, PARALLEL.test(box.text))));
  });
  // An item's sequence starts with what the item waits for, and ends with its last children if it has any.
  return entries.map(({ key, box }) => ({
    key,
    kind: box.state === 'done' ? 'done' : 'open',
    stated: [],
    implied: inside.get(box)?.end ?? [],
    files: [],
  }));
}

function draft(lines: readonly Line[]): Draft {
  const warnings = new Warnings();
  warnOfUnreadCheckboxes(lines, warnings);
  const cancelled = new Set<Checkbox | undefined>();
  const entries = entriesOf(lines).filter(({ title, box }) => {
    const place = `line ${box.line.number}`;
    if (box.state === 'cancelled' || /^~~.*~~$/.test(title) || cancelled.has(box.parent)) {
      cancelled.add(box);
      warnings.add('Left out cancelled items', place);
    } else if (!title && !joinLines(box.details)) warnings.add('Left out empty items', place);
    else return true;
    return false;
  });

  for (const { title, box } of entries) {
    if (box.state !== 'open' || !STATED_ORDER.test(title)) continue;
    warnings.add(
      'The order of a checklist is that of its lines, whatever an item says it waits for',
      `line ${box.line.number}`,
    );
  }

  const keys = new Map<Checkbox | undefined, string>(entries.map(({ key, box }) => [box, key]));
  const order = orderSteps(stepsOf(entries, keys), warnings);
  const sections = new Set(entries.map(({ section }) => section));
  const contexts = new Map(
    [...sections].map((one) => [one, paragraphs(one.headings.join(' > '), contextOf(one.prose))]),
  );
  const items = entries.map(({ key, title, box, section }): Item => ({
    id: key,
    offset: box.line.offset,
    title,
    body: paragraphs(
      joinLines(box.details),
      !box.parent && labelled('It is listed under', contexts.get(section) ?? ''),
    ),
    state: box.state === 'done' ? 'done' : 'open',
    dependsOn: [...(order.get(key) ?? [])],
    parent: keys.get(box.parent),
  }));

  const result = draftOf({ name: titleOf(lines), items, warnings });
  if (entries.length > 1 && !entries.some(({ box }) => PARALLEL.test(box.text))) {
    result.warnings.push(
      'A checklist runs from top to bottom. Begin neighbouring items with [P] to run them side by side.',
    );
  }
  return result;
}

export function checklistSource(lines: readonly Line[]): Source {
  return {
    format: 'checklist',
    draft: () => draft(lines),
    markDone: (keys, text) => tick(entriesOf(lines), keys, text),
  };
}
