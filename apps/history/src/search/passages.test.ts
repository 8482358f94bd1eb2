import type { SpooledEntry } from '@muster/contracts';
import { phrasesIn, snippetOf, wordsIn } from '@muster/platform';
import fc from 'fast-check';
import { addEntries, INDEXED_LENGTH, type Passage, PASSAGE_LENGTH, type Progress } from './passages';

type Piece = Pick<SpooledEntry, 'type' | 'text' | 'tool'>;

/** What the table holds after each piece has come in a batch of its own. */
function passagesOf(pieces: Piece[]): Passage[] {
  const table = new Map<number, Passage>();
  let progress: Progress | undefined;
  for (const [index, piece] of pieces.entries()) {
    const next = addEntries(progress, [{ ...piece, index, at: '' }]);
    progress = JSON.parse(JSON.stringify(next.progress));
    for (const passage of next.changed) table.set(passage.number, passage);
  }
  return [...table.values()];
}

test('however a stream is cut, its passages hold it once, and every short phrase whole', () => {
  const word = fc.stringMatching(/^[a-z]{1,12}$/);
  const words = fc.array(word, { minLength: 1, maxLength: 3000, size: 'max' });
  fc.assert(
    fc.property(words, fc.integer({ min: 20, max: 9000 }), (all, size) => {
      const text = all.join(' ');
      const pieces = text
        .match(new RegExp(`.{1,${size}}`, 'g'))!
        .map((piece) => ({ type: 'message' as const, text: piece }));
      const passages = passagesOf(pieces);
      expect(passages.map((passage) => passage.text.slice(passage.repeated)).join('')).toBe(text);
      const lines = passages.map((passage) => ` ${wordsIn(passage.text).join(' ')} `);
      const phrases = all.map((_word, at) => ` ${all.slice(at, at + 5).join(' ')} `);
      expect(phrases.filter((phrase) => !lines.some((line) => line.includes(phrase)))).toEqual([]);
    }),
    { seed: 4, numRuns: 20 },
  );
});

test('no cut splits a character', () => {
  const passages = passagesOf([{ type: 'stdout', text: `a${'😀'.repeat(9000)}` }]);
  expect(passages.length).toBeGreaterThan(4);
  expect(passages.filter(({ text }) => !text.isWellFormed())).toEqual([]);
});

test('a message ends at a tool call, but not at output beside it', () => {
  const passages = passagesOf([
    { type: 'message', text: 'fir' },
    { type: 'stderr', text: 'warn' },
    { type: 'message', text: 'st' },
    { type: 'tool_call', text: '{"text":"a\\nb \\u00e9\\u0000"}', tool: { id: '1', name: 'write' } },
    { type: 'message', text: 'second' },
    { type: 'stderr', text: 'ing' },
  ]);
  expect(passages.map(({ text }) => wordsIn(text).join(' '))).toEqual([
    'first',
    'warning',
    'write text a b e',
    'second',
  ]);
});

test.each(['stdout', 'tool_result'] as const)('of too much %s, the start and the end are kept', (type) => {
  const filler = Array(1000).fill({ type, text: 'filler '.repeat(500) });
  const passages = passagesOf([{ type, text: 'first ' }, ...filler, { type, text: 'last' }]);
  const texts = passages.map(({ text, repeated }) => text.slice(repeated));
  expect(texts.join('').length).toBeLessThan(INDEXED_LENGTH + 3 * PASSAGE_LENGTH);
  expect([wordsIn(texts[0]!)[0], wordsIn(texts.at(-1)!).at(-1)]).toEqual(['first', 'last']);
});

test('a snippet is one plain line around the match', () => {
  const text = `${'before '.repeat(50)}\u001b[31mCafé\u001b[0m\n\tclosed\u0007 ${'after '.repeat(50)}`;
  expect(snippetOf(text, phrasesIn('"cafe closed"'))).toMatch(/^…(before ){8}Café closed after .{100,140}…$/);
});
