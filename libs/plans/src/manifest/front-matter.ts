import { Refusal, refuse } from '../source/refusal';
import { fieldOf, type Tree } from '../source/tree';
import { parseYaml } from '../source/yaml';
import { foldKey } from './draft';

const MAX_LENGTH = 200_000;
const KEY_AT_LINE_START = /^([A-Za-z][\w-]*) *:/gm;
const MAIN_KEYS = ['name', 'description', 'tools', 'model', 'color'];

export interface FrontMatter {
  /** By folded key. `start` is where the key is in the file. */
  fields: Map<string, { key: string; tree: Tree; start: number }>;
  body: string;
}

function tryYaml(text: string): Tree | undefined {
  try {
    return parseYaml(text);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The examples in a description have lines such as `Context:`, `user:` and `assistant:`. */
function beginsField(key: string): boolean {
  return MAIN_KEYS.includes(foldKey(key)) || (/^[a-z]/.test(key) && key !== 'user' && key !== 'assistant');
}

/** Reads each field by itself, and as plain text if it is no YAML, as a long unquoted description often is not. */
function looseFields(text: string): [string, Tree][] {
  const starts = [...text.matchAll(KEY_AT_LINE_START)].filter(([, key = '']) => beginsField(key));
  return starts.map(({ 0: label, 1: key = '', index: start }, place) => {
    const end = starts[place + 1]?.index ?? text.length;
    const written = text.slice(start + label.length, end);
    const parsed = tryYaml(`${key}: ${written}`);
    const isOneField = parsed?.value instanceof Map && parsed.value.size === 1;
    const value = isOneField
      ? (fieldOf(parsed, key)?.value ?? null)
      : written.trim().replace(/^(["'])(.*)\1$/s, '$2');
    return [key, { value, start, end }];
  });
}

/** Splits a Markdown file into the fields between its `---` lines and the rest. Gives nothing if it has none. */
export function readFrontMatter(text: string): FrontMatter | undefined {
  const opening = /^\s*---[ \t]*\r?\n/.exec(text);
  if (!opening) return undefined;
  const base = opening[0].length;
  const closing = /^---[ \t]*$/m.exec(text.slice(base, base + MAX_LENGTH));
  if (!closing)
    refuse(`The front matter has no closing "---" line within ${MAX_LENGTH} characters.`, base - 1);

  const source = text.slice(base, base + closing.index);
  const strict = tryYaml(source)?.value;
  const fields: FrontMatter['fields'] = new Map();
  for (const [key, tree] of strict instanceof Map ? strict : looseFields(source)) {
    const start = base + (tree.keyStart ?? tree.start);
    if (fields.has(foldKey(key))) refuse(`"${key}" is there twice. Keep one of the two.`, start);
    fields.set(foldKey(key), { key, tree, start });
  }
  return {
    fields,
    body: text
      .slice(base + closing.index + closing[0].length)
      .replaceAll('\r\n', '\n')
      .trim(),
  };
}
