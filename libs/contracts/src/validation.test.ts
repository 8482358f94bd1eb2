import fc from 'fast-check';
import { toJsonSchema } from './json-schema';
import { durationSchema, mergeDemands, prioritySchema } from './models/common';
import { planFileSchema, planTaskSchema } from './models/plan-file';
import { branchNameSchema, repositoryUrlSchema } from './models/repository';
import { operations, pathParametersOf } from './operations';
import { headOf, slugify, storableText, tailOf } from './text';
import { assertStorable, checkAgainst, didYouMean } from './validation';

test('each misspelt field is its own fault, with the near one suggested', () => {
  expect(checkAgainst(planTaskSchema, { id: 'a', comand: 'x', depends_on: [], needs: [], zebra: 1 })).toEqual(
    {
      ok: false,
      faults: [
        { path: ['comand'], message: 'Unknown field "comand". Did you mean "command"?' },
        { path: ['depends_on'], message: 'Unknown field "depends_on". Did you mean "dependsOn"?' },
        { path: ['needs'], message: 'Unknown field "needs". Did you mean "dependsOn"?' },
        { path: ['zebra'], message: 'Unknown field "zebra".' },
      ],
    },
  );
});

test('swapped letters suggest the word that has them', () => {
  expect(didYouMean('modle', ['role', 'model'])).toBe(' Did you mean "model"?');
});

test('text that PostgreSQL cannot store, and deep nesting, are refused with their place', () => {
  expect(() => assertStorable({ tasks: [{ title: 'a\0b' }] })).toThrow(
    'tasks[0].title: Text must not hold a NUL',
  );
  expect(() => assertStorable({ name: '\ud800' })).toThrow('half a surrogate pair');
  expect(() => assertStorable(JSON.parse('['.repeat(100_000) + ']'.repeat(100_000)))).toThrow(
    '32 levels deep',
  );
});

test.each([
  ['10m', 600],
  ['1h30m', 5400],
  ['1H 30M', 5400],
  ['500ms', 0.5],
  ['2 minutes', 120],
  ['90', 90],
  [45, 45],
])('the duration %p is %p seconds', (text, seconds) => {
  expect(durationSchema.parse(text)).toBe(seconds);
});

test.each(['', 'soon', '10x', '-5s', '0', '8d', '10m later', -1])('%p is no duration', (text) => {
  expect(durationSchema.safeParse(text).success).toBe(false);
});

test('priorities are numbers, higher first, in any letter case', () => {
  expect(['low', 'Normal', 'HIGH', 'urgent', 7, '-3'].map((name) => prioritySchema.parse(name))).toEqual([
    -10, 0, 10, 20, 7, -3,
  ]);
  for (const bad of ['constructor', 1.5, 1e9]) expect(prioritySchema.safeParse(bad).success).toBe(false);
});

test('a plan that has been read reads the same again', () => {
  const once = planFileSchema.parse({
    verify: 'npm test',
    tasks: [{ id: 1, command: 'x', dependsOn: 'b', timeout: '1m', priority: 'high', tags: 'linux' }],
  });
  expect(once.tasks[0]).toMatchObject({
    id: '1',
    dependsOn: ['b'],
    timeout: 60,
    priority: 10,
    tags: ['linux'],
  });
  expect(planFileSchema.parse(once)).toEqual(once);
});

test('names that git would read as options or helpers are refused', () => {
  for (const url of ['--upload-pack=x', 'ext::sh -c x', 'https://me:secret@example.com/a.git']) {
    expect(repositoryUrlSchema.safeParse(url).success).toBe(false);
  }
  for (const name of ['-b', 'a..b', 'a b', 'a.lock', 'HEAD', 'a/'])
    expect(branchNameSchema.safeParse(name).success).toBe(false);
  expect(branchNameSchema.parse('büro/fix-1')).toBe('büro/fix-1');
});

test('of merged demands the first property wins, and tags add up', () => {
  expect(
    mergeDemands({ hostname: 'a', tags: ['y'] }, undefined, {
      hostname: 'b',
      projectDir: '/p',
      tags: ['x', 'y'],
    }),
  ).toEqual({
    hostname: 'a',
    projectDir: '/p',
    tags: ['x', 'y'],
  });
});

test('cut text stays storable and within its length', () => {
  const text = fc.string({ unit: 'binary' }).map(storableText);
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 12 }), (whole, length) => {
      for (const cut of [headOf(whole, length), tailOf(whole, length)]) {
        expect(cut.length).toBeLessThanOrEqual(length);
        expect(storableText(cut)).toBe(cut);
      }
      expect(slugify(whole, 'x')).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    }),
    { seed: 1 },
  );
});

test('every route is distinct, and its parameters are fields of its input', () => {
  const all = Object.values(operations);
  expect(new Set(all.map(({ method, path }) => `${method} ${path}`)).size).toBe(all.length);
  for (const operation of all) {
    expect(Object.keys(toJsonSchema(operation.input, 'input').properties ?? {})).toEqual(
      expect.arrayContaining(pathParametersOf(operation)),
    );
  }
});
