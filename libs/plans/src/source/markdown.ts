import { LIMITS } from '@muster/contracts';
import markdownIt from 'markdown-it';
import stripAnsi from 'strip-ansi';
import { TOO_MANY_TASKS } from '../check/check-plan';
import { refuse } from './refusal';
import { TOO_DEEP } from './tree';

/** A list item that begins with a checkbox. */
export interface Checkbox {
  /** The rest of its first line. */
  text: string;
  state: 'open' | 'done' | 'cancelled';
  /** What stands between the brackets. */
  mark: { start: number; end: number };
  line: Line;
  /** Its further lines, without those of the checkboxes under it. */
  details: Line[];
  parent: Checkbox | undefined;
}

export interface Line {
  text: string;
  number: number;
  offset: number;
  /** In a code block or an HTML comment, where nothing defines a task. */
  isLiteral?: boolean;
  heading?: { level: number; text: string };
  checkbox?: Checkbox;
  /** The innermost checkbox that this line begins or belongs to. */
  owner?: Checkbox | undefined;
}

const MAX_LINES = 300_000;
export const CHECKBOX =
  /(?<![^\n])[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+\[( {0,2}(?:[xX✓✔✅~/-]\uFE0F? {0,2})?)\](?![(:[])/u;

function splitLines(text: string): Line[] {
  const lines: Line[] = [];
  for (let offset = 0; offset <= text.length;) {
    const found = text.indexOf('\n', offset);
    const end = found < 0 ? text.length : found;
    if (
      lines.push({
        text: stripAnsi(text.slice(offset, end)).replaceAll('\0', '').trimEnd(),
        number: lines.length + 1,
        offset,
      }) > MAX_LINES
    ) {
      refuse(`A Markdown plan has at most ${MAX_LINES} lines. Split it into several plans.`);
    }
    offset = end + 1;
  }
  return lines;
}

function checkboxOn(line: Line, text: string): Checkbox | undefined {
  const [whole, mark = ''] = CHECKBOX.exec(line.text) ?? [];
  if (whole === undefined) return undefined;
  let start = text.indexOf('[', line.offset) + 1;
  // A terminal's colour codes have brackets too, and are in `text` but not in the line.
  while (text[start - 2] === '\x1B') start = text.indexOf('[', start) + 1;
  const unticked = mark.includes('-') ? 'cancelled' : 'open';
  return {
    text: line.text.slice(whole.length).trim(),
    state: /[xX✓✔✅]/u.test(mark) ? 'done' : unticked,
    mark: { start, end: text.indexOf(']', start) },
    line,
    details: [],
    parent: line.owner,
  };
}

/** The lines of a Markdown text, each with the part that it plays. */
export function parseMarkdown(text: string): Line[] {
  const lines = splitLines(text);
  const frontMatterEnd =
    lines[0]?.text === '---' && /^[\w-]*(:|$)/.test(lines[1]?.text ?? '')
      ? lines.findIndex((line, index) => index > 0 && (line.text === '---' || CHECKBOX.test(line.text)))
      : -1;
  for (const line of lines.slice(0, Math.max(frontMatterEnd, 0))) line.text = '';
  // An HTML block would swallow the list under a <summary> or <details> line, so only comments count as HTML.
  const source = lines.map((line) => line.text.replace(/^( {0,3})<(?!!--)/, '$1&')).join('\n');
  const tokens = markdownIt({ html: true }).disable(['inline', 'reference', 'table']).parse(source, {});

  let checkboxes = 0;
  tokens.forEach(({ type, tag, map, level }, index) => {
    const first = map && lines[map[0]];
    if (!first) return;
    // Each list takes two levels.
    if (type.endsWith('list_open') && level >= 2 * LIMITS.nesting) refuse(TOO_DEEP, first.offset);
    if (type === 'heading_open' && !first.owner) {
      first.heading = { level: Number(tag.slice(1)), text: tokens[index + 1]?.content ?? '' };
    } else if (type === 'fence' || type === 'code_block' || type === 'html_block') {
      for (const line of lines.slice(...map)) line.isLiteral = true;
    } else if (type === 'list_item_open' && !first.checkbox) {
      first.checkbox = checkboxOn(first, text);
      if (!first.checkbox) return;
      if (++checkboxes > 2 * LIMITS.planTasks) refuse(TOO_MANY_TASKS, first.offset);
      for (const line of lines.slice(...map)) line.owner = first.checkbox;
    }
  });
  for (const line of lines) if (!line.checkbox) line.owner?.details.push(line);
  return lines;
}

/** Lines as one text, without the indentation that they share. */
export function joinLines(lines: readonly Line[]): string {
  const indent = lines.reduce(
    (least, { text }) => (text ? Math.min(least, text.search(/\S/)) : least),
    Infinity,
  );
  return lines
    .map(({ text }) => text.slice(indent))
    .join('\n')
    .trim();
}
