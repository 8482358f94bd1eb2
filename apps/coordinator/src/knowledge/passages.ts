import { cutNear } from '@muster/platform';

/** Far below what a tsvector can hold, and about what a model needs to judge a hit. */
export const PASSAGE_LENGTH = 1600;
const SHORTEST_CUT = 400;
/** Where there is no break to cut at, a passage begins with this much of the one before, for phrases across it. */
const OVERLAP = 100;
/** Before a Markdown heading, or else after a blank line. */
const BREAKS = [/^.*\n(?=#{1,6} )/s, /^.*\n[ \t]*\n/s];

export interface Passage {
  /** Where its text starts in the document. */
  start: number;
  line: number;
  text: string;
}

/** Without a byte-order mark, and with one kind of line ending. */
export function normalised(content: string): string {
  return content.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

function cutAfter(content: string, start: number): { end: number; next: number } {
  if (content.length - start <= PASSAGE_LENGTH) return { end: content.length, next: content.length };
  const window = content.slice(start + SHORTEST_CUT, start + PASSAGE_LENGTH);
  const beforeBreak = BREAKS.map((pattern) => pattern.exec(window)?.[0]).find(Boolean);
  if (beforeBreak) {
    const end = start + SHORTEST_CUT + beforeBreak.length;
    return { end, next: end };
  }
  const end = cutNear(content, start + PASSAGE_LENGTH);
  return { end, next: cutNear(content, end - OVERLAP) };
}

export function passagesOf(content: string): Passage[] {
  const passages: Passage[] = [];
  for (let start = 0, line = 1; start < content.length;) {
    const { end, next } = cutAfter(content, start);
    passages.push({ start, line, text: content.slice(start, end) });
    line += content.slice(start, next).split('\n').length - 1;
    start = next;
  }
  return passages;
}

/** The text from `offset`, put together from the passages that cover it. Neither end splits a character. */
export function partOf(
  passages: Pick<Passage, 'start' | 'text'>[],
  offset: number,
  limit: number,
): { text: string; end: number } {
  const first = passages[0]?.start ?? offset;
  const joined = passages.reduce((text, next) => text.slice(0, next.start - first) + next.text, '');
  const boundary = (at: number): number => ((joined.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  const from = boundary(offset - first);
  const text = joined.slice(from, boundary(from + limit));
  return { text, end: first + from + text.length };
}
