import fc from 'fast-check';
import { createHash } from 'node:crypto';

/** Text that does not compress, so PostgreSQL cannot squeeze it into an index entry. */
export function denseText(length: number): string {
  const bytes = createHash('shake256', { outputLength: 2 * length }).digest();
  return Array.from({ length }, (_, at) =>
    String.fromCharCode(0x4e00 + (bytes.readUInt16LE(2 * at) % 0x5000)),
  ).join('');
}

const nested = (depth: number): unknown => (depth === 0 ? 'deep' : { a: nested(depth - 1) });

export const AWKWARD_TEXTS = [
  ...[
    '',
    ' ',
    '\n',
    '0',
    '-1',
    '1e3',
    'null',
    'NaN',
    '..',
    '/',
    '*',
    '-',
    '--help',
    '%',
    '%zz',
    '_%\\',
    '\\',
  ],
  ...[
    "'; --",
    '"',
    '{"a"}',
    '{a,b}',
    '$1',
    '$&',
    '${x}',
    '{{x}}',
    '(',
    '[',
    'a:*&|!',
    '>',
    'a.>',
    'a b',
    'a\r\nb: c',
  ],
  ...[
    '__proto__',
    'constructor',
    'toString',
    'hasOwnProperty',
    'İß',
    '\u202e\u001b[2J',
    '😀'.repeat(101),
    '\ufeff',
  ],
  ...[
    '9'.repeat(15),
    '9'.repeat(30),
    '00000000-0000-0000-0000-000000000000',
    'a'.repeat(64),
    'a'.repeat(101),
  ],
  ...['0000-01-01T00:00:00Z', '9999-12-31T23:59:59.999999999+23:59', '0.0001s', '99999999999d', '0 0 31 2 *'],
];

const AWKWARD_NUMBERS = [0, -1, 0.5, 1e-9, 2 ** 15, 2 ** 31, -(2 ** 31) - 1, 2 ** 53 - 1, 2 ** 63, 1e308];

export const hostileValue: fc.Arbitrary<unknown> = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...AWKWARD_TEXTS) },
  { weight: 2, arbitrary: fc.constantFrom(...AWKWARD_NUMBERS) },
  { weight: 1, arbitrary: fc.constantFrom('a\0b', '\ud800', denseText(3000), `${'a '.repeat(3000)}!`) },
  {
    weight: 2,
    arbitrary: fc.constantFrom<unknown>(null, undefined, true, [], {}, [null], [[]], nested(29), nested(40)),
  },
  {
    weight: 1,
    arbitrary: fc.constantFrom<unknown>(
      { toString: 1 },
      { length: 1e9 },
      JSON.parse('{"__proto__":{"a":1}}'),
    ),
  },
  { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) },
);

export const hostileBody: fc.Arbitrary<string | Buffer> = fc.constantFrom(
  ...[
    '',
    'null',
    '[]',
    '"a"',
    '{',
    '{"a":1e999}',
    '{"__proto__":{"a":1}}',
    '{"constructor":{"prototype":1}}',
  ],
  `{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`,
  Buffer.from([0xff, 0xfe, 0x7b, 0x00]),
);

function placesIn(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [[...path, key], ...placesIn(item, [...path, key])]);
}

function replaceAt(value: unknown, [key, ...rest]: string[], change: (old: unknown) => unknown): unknown {
  if (key === undefined) return change(value);
  const entries = Object.entries(value as object).map(([name, item]) => [
    name,
    name === key ? replaceAt(item, rest, change) : item,
  ]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Spoils one place of a value, and leaves the rest valid so that it gets as far as it can. */
export const damage: fc.Arbitrary<<T>(value: T) => T> = fc
  .tuple(fc.noBias(fc.nat()), fc.noBias(hostileValue), fc.noBias(fc.nat(7)))
  .map(([choice, replacement, kind]) => <T>(value: T): T => {
    const places = placesIn(value);
    if (places.length === 0) return value;
    return replaceAt(value, places[choice % places.length], (old) => {
      if (kind < 2 && Array.isArray(old)) return [...old, ...old];
      if (kind === 0 && typeof old === 'string') return old.toUpperCase();
      if (kind === 1 && typeof old === 'string' && typeof replacement === 'string') return old + replacement;
      return replacement;
    }) as T;
  });
