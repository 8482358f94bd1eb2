import { LIMITS } from '@muster/contracts';
import { printParseErrorCode, visit } from 'jsonc-parser';
import { Refusal, refuse, type TextFault } from './refusal';
import { duplicateKey, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES, type Tree } from './tree';

const TOO_MANY_KEYS = `An object has at most ${LIMITS.planTasks} keys.`;

/** Reads one JSON value, which may have comments and trailing commas. `base` is where `text` starts in its file. */
export function parseJson(text: string, base = 0): Tree | undefined {
  const roots: Tree[] = [];
  const open: Tree[] = [];
  const duplicates: TextFault[] = [];
  let key = { name: '', start: 0 };
  let values = 0;

  const add = (value: Tree['value'], offset: number, length: number): Tree => {
    const tree: Tree = { value, start: base + offset, end: base + offset + length };
    if (++values > MAX_VALUES) refuse(TOO_MANY_VALUES, tree.start);
    const container = open.at(-1)?.value ?? roots;
    if (Array.isArray(container)) container.push(tree);
    else if (container instanceof Map) {
      if (container.has(key.name)) duplicates.push(duplicateKey(key.name, key.start));
      if (container.size + duplicates.length > LIMITS.planTasks) refuse(TOO_MANY_KEYS, key.start);
      tree.keyStart = key.start;
      container.set(key.name, tree);
    }
    return tree;
  };
  const begin = (value: Tree['value'], offset: number): void => {
    if (open.push(add(value, offset, 1)) > LIMITS.nesting) refuse(TOO_DEEP, base + offset);
  };
  const end = (offset: number): void => {
    const tree = open.pop();
    if (tree) tree.end = base + offset + 1;
  };

  visit(
    text,
    {
      onObjectBegin: (offset) => begin(new Map(), offset),
      onArrayBegin: (offset) => begin([], offset),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (name, offset) => void (key = { name, start: base + offset }),
      onLiteralValue: (value: unknown, offset, length) => {
        const isText = typeof value === 'string' || value === null;
        add(isText ? value : text.slice(offset, offset + length), offset, length);
      },
      onError: (code, offset, length) => {
        const cause = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        const found = text.slice(offset, offset + Math.min(length, 30));
        refuse(`Broken JSON: ${cause}, at ${found ? JSON.stringify(found) : 'the end'}.`, base + offset);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  if (duplicates.length > 0) throw new Refusal(duplicates);
  return roots[0];
}

/** Reads one JSON value from each line that has one. */
export function parseJsonLines(text: string): Tree[] {
  const trees: Tree[] = [];
  for (const { 0: line, index } of text.matchAll(/\S[^\r\n]*/g)) {
    const tree = parseJson(line.trimEnd().replace(/,$/, ''), index);
    if (tree && trees.push(tree) > MAX_VALUES) refuse(TOO_MANY_VALUES, index);
  }
  return trees;
}
