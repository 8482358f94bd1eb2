import { type FieldPath, LIMITS } from '@muster/contracts';
import { quoted } from '../wording';
import { refuse, type TextFault } from './refusal';

/**
 * A YAML or JSON value and its place in the text. Every scalar but null stays the text that was written,
 * so `3.10` and `007` lose nothing: only the field that it stands in can say whether it is a number.
 */
export interface Tree {
  value: string | null | Tree[] | Map<string, Tree>;
  start: number;
  end: number;
  /** Where its key starts, if it is the value of a field. */
  keyStart?: number;
}

export const MAX_VALUES = 1_000_000;
export const TOO_MANY_VALUES = `The file holds more than ${MAX_VALUES} values. Split it into several plans.`;
export const TOO_DEEP = `Nested more than ${LIMITS.nesting} levels deep.`;
export const ALIAS_BOMB =
  'YAML aliases expand to more than a plan may hold (an alias bomb?). Use fewer aliases, or "defaults".';

export function duplicateKey(key: string, offset: number): TextFault {
  return { message: `Duplicate key ${quoted(key)}. Keep one of the two.`, offset };
}

export function fieldOf(tree: Tree | undefined, key: string): Tree | undefined {
  return tree?.value instanceof Map ? tree.value.get(key) : undefined;
}

export function itemsOf(tree: Tree | undefined): Tree[] {
  return Array.isArray(tree?.value) ? tree.value : [];
}

/** A scalar's text, trimmed. Anything else is empty. */
export function textOf(tree: Tree | undefined): string {
  return typeof tree?.value === 'string' ? tree.value.trim() : '';
}

export function textAt(tree: Tree | undefined, key: string): string {
  return textOf(fieldOf(tree, key));
}

/** Where the value at `path` is written, or else the nearest value around it. */
export function offsetOf(root: Tree, path: FieldPath): number {
  let tree = root;
  for (const key of path) {
    const inner = typeof key === 'number' ? itemsOf(tree)[key] : fieldOf(tree, String(key));
    if (!inner) break;
    tree = inner;
  }
  return tree.keyStart ?? tree.start;
}

/** The tree as plain data. An alias shares its anchor's tree, so this is where a bomb would go off. */
export function dataOf(root: Tree): unknown {
  let [values, characters] = [0, 0];
  const expand = ({ value, start }: Tree, depth: number, key = ''): unknown => {
    values += 1;
    characters += key.length + (typeof value === 'string' ? value.length : 0);
    if (values > MAX_VALUES || characters > LIMITS.planBytes) refuse(ALIAS_BOMB, start);
    if (depth > LIMITS.nesting) refuse(TOO_DEEP, start);
    if (Array.isArray(value)) return value.map((item) => expand(item, depth + 1));
    if (!(value instanceof Map)) return value;
    return Object.fromEntries([...value].map(([name, item]) => [name, expand(item, depth + 1, name)]));
  };
  return expand(root, 0);
}
