import type { TranscriptEntry } from '@muster/contracts';
import fc from 'fast-check';
import { spansOf } from '../../ui/ansi';
import { patternOf } from '../sought';
import { type ReadPage, TranscriptReader } from './reader';
import { Rows } from './rows';
import { summaryOf } from './tool-words';

const entry = (type: TranscriptEntry['type'], text: string, rest = {}): TranscriptEntry => ({
  type,
  text,
  cursor: '1',
  fence: 1,
  at: '',
  ...rest,
});
function rowsOf(entries: TranscriptEntry[]) {
  const rows = new Rows();
  for (const each of entries) rows.add(each);
  return rows.list;
}
const shown = (text: string) =>
  spansOf(text)
    .map(({ content }) => content)
    .join('');

test('output reads the same wherever its entries are cut', () => {
  const piece = fc.constantFrom(
    'word ',
    '\n',
    '\r\n',
    '\r',
    '\x1b[31m',
    '\x1b[0m',
    '\x1b[2K',
    '\n'.repeat(20),
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 60, size: 'max' }),
      fc.integer({ min: 1, max: 9 }),
      (pieces, size) => {
        const whole = pieces.join('');
        const cut = whole.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
        const rows = rowsOf(cut.map((text) => entry('stdout', text)));
        expect(rows.map(({ text }) => shown(text)).join('')).toBe(shown(whole));
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

test('a colour goes on into the next row, and a progress bar shows as last drawn', () => {
  const [, second] = rowsOf([entry('stdout', `\x1b[31m${'red\n'.repeat(30)}`)]);
  expect(spansOf(second!.text)[0]!.fg).toBe('187, 0, 0');
  expect(shown('\x1b]0;title\x07 5%\r\x1b[K100%\r\ndone')).toBe('100%\ndone');
});

test('a result joins its own call, though ids repeat', () => {
  const tool = (id: string) => ({ tool: { id, name: 'read_file' } });
  const rows = rowsOf([
    entry('tool_call', 'one', tool('a')),
    entry('tool_call', 'two', tool('b')),
    entry('tool_result', '2', tool('b')),
    entry('tool_result', '1', tool('a')),
    entry('tool_call', 'three', tool('a')),
    entry('tool_result', '3', tool('a')),
  ]);
  expect(rows.map(({ text, result }) => `${text} ${result}`)).toEqual(['one 1', 'two 2', 'three 3']);
  expect(summaryOf('{"timeout":5,"command":"npm\\n test"}')).toBe('npm test');
});

test('a phrase is marked across punctuation', () => {
  expect('see SRC/app.ts now'.split(patternOf('"src app" (')!)).toEqual(['see ', 'SRC/app', '.ts now']);
});

describe('a reader', () => {
  const notes: ReadPage = (cursor) => {
    const next = String(Number(cursor ?? 0) + 1);
    return Promise.resolve({
      items: [entry('note', next, { cursor: next })],
      nextCursor: next,
      complete: next === '9',
    });
  };
  const textOf = (reader: TranscriptReader) =>
    reader.reading
      .get()
      .rows.map(({ text }) => text)
      .join('');
  const { signal } = new AbortController();
  afterEach(() => jest.useRealTimers());

  test('goes on with no gap or repeat after a failure and after being stopped', async () => {
    jest.useFakeTimers();
    const hidden = new AbortController();
    let calls = 0;
    const reader = new TranscriptReader((...asked) => {
      if (++calls === 6) hidden.abort();
      return calls === 3 ? Promise.reject(new Error('lost')) : notes(...asked);
    });
    await Promise.all([reader.follow(hidden.signal), jest.runAllTimersAsync()]);
    expect(textOf(reader)).toBe('1234');
    await reader.follow(signal);
    expect(textOf(reader)).toBe('123456789');
  });

  test('that is full drops its start, unless someone is reading that', async () => {
    const reader = new TranscriptReader(notes, 400);
    reader.keepRows(true);
    await reader.follow(signal);
    expect([textOf(reader), reader.reading.get().state]).toEqual(['123', 'full']);
    reader.keepRows(false);
    reader.readOn();
    await reader.follow(signal);
    expect(textOf(reader)).toBe('789');
  });
});
