import { wordsIn } from '@muster/platform';
import fc from 'fast-check';
import { partOf, PASSAGE_LENGTH, passagesOf } from './passages';

const piece = fc.oneof(
  { weight: 40, arbitrary: fc.stringMatching(/^[a-z]{1,12} $/) },
  { weight: 2, arbitrary: fc.constantFrom('\n', '😀', '\n\n', '\n# Title\n') },
  { weight: 1, arbitrary: fc.constantFrom('😀'.repeat(900), 'x'.repeat(2000)) },
);
const documents = fc.array(piece, { minLength: 1, maxLength: 400, size: 'max' }).map((all) => all.join(''));

test('any document is read back whole, in parts of any size, and no character is split', () => {
  fc.assert(
    fc.property(documents, fc.integer({ min: 50, max: 5000 }), (content, limit) => {
      const passages = passagesOf(content);
      for (const { start, line, text } of passages) {
        expect(text.length <= PASSAGE_LENGTH && text.isWellFormed()).toBe(true);
        expect(line).toBe(content.slice(0, start).split('\n').length);
      }
      const parts = [];
      for (let offset = 0; offset < content.length;) {
        const near = passages.filter(
          ({ start }) => start >= offset - PASSAGE_LENGTH && start <= offset + limit,
        );
        const { text, end } = partOf(near, offset, limit);
        parts.push(text);
        offset = end;
      }
      expect(parts.every((part) => part.isWellFormed() && part.length <= limit)).toBe(true);
      expect(parts.join('')).toBe(content);
    }),
    { seed: 5, numRuns: 30 },
  );
});

test('a short phrase in running text lies whole in some passage', () => {
  const words = Array.from({ length: 3000 }, (_, at) => `w${at}`);
  const texts = passagesOf(words.join(' ')).map(({ text }) => ` ${wordsIn(text).join(' ')} `);
  const phrases = words.map((_, at) => ` ${words.slice(at, at + 6).join(' ')} `);
  expect(phrases.filter((phrase) => !texts.some((text) => text.includes(phrase)))).toEqual([]);
});

test('a heading begins a passage rather than ending one', () => {
  const section = (title: string) => `## ${title}\n\n${'word '.repeat(200)}\n\n`;
  const passages = passagesOf(section('One') + section('Two') + section('Three'));
  expect(passages.map(({ text }) => text.split('\n')[0])).toEqual(['## One', '## Two', '## Three']);
});
