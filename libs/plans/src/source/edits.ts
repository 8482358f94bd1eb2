import { fieldOf, type Tree } from './tree';

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

function insertion(offset: number, text: string): Edit {
  return { start: offset, end: offset, text };
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  const sticky = new RegExp(pattern, 'y');
  sticky.lastIndex = offset;
  return sticky.exec(text);
}

/** A field that is written in the mapping itself, not merged into it. */
function ownField(mapping: Tree, key: string): Tree | undefined {
  const field = fieldOf(mapping, key);
  return field && field.start >= mapping.start && field.end <= mapping.end ? field : undefined;
}

function addToFlow(text: string, id: Tree, key: string, literal: string): Edit {
  const keyStart = id.keyStart ?? id.start;
  const gap = matchAt(/(?<=((?:\r\n|\r|\n)[ \t]*))/, text, keyStart)?.[1];
  const space = text[id.start - 1] === ' ' ? ' ' : '';
  const name = text[keyStart] === '"' ? `"${key}"` : key;
  return insertion(id.end, `,${gap ?? space}${name}:${space}${literal}`);
}

function addToBlock(text: string, id: Tree, key: string, literal: string): Edit {
  const lead = matchAt(/(?<=(\r\n|\r|\n|^)([^\r\n]*))/, text, id.keyStart ?? id.start);
  // A block scalar's end is already past its line break.
  const valueEnd = id.start + text.slice(id.start, id.end).trimEnd().length;
  const rest = matchAt(/([^\r\n]*)(\r\n|\r|\n)?/, text, valueEnd);
  const indent = ' '.repeat(lead?.[2]?.length ?? 0);
  return insertion(
    valueEnd + (rest?.[1]?.length ?? 0),
    `${rest?.[2] ?? lead?.[1]}${indent}${key}: ${literal}`,
  );
}

/**
 * The smallest edit that sets a field of a YAML or JSON mapping. A new field goes after `id`, spaced like it.
 * There is none if the edit would also change what an anchor stands for.
 */
export function setField(text: string, mapping: Tree, key: string, literal: string): Edit | undefined {
  const field = ownField(mapping, key);
  if (field) {
    if (text.slice(field.keyStart, field.start).includes('&')) return undefined;
    const lead = field.start === field.end && text[field.start - 1] === ':' ? ' ' : '';
    const trail = text[field.end] === '#' ? ' ' : '';
    return { start: field.start, end: field.end, text: lead + literal + trail };
  }
  const id = ownField(mapping, 'id');
  return id && (text[mapping.start] === '{' ? addToFlow : addToBlock)(text, id, key, literal);
}
