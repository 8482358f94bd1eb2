import { z } from 'zod';
import { breakingChanges } from './breaking-changes';

const input = z.strictObject({
  name: z.string().max(20),
  kind: z.enum(['a', 'b']).optional(),
  work: z.union([z.object({ command: z.string() }), z.object({ prompt: z.string() })]),
});
const output = z.object({
  id: z.string(),
  status: z.enum(['open', 'done']),
  owner: z.object({ name: z.string(), age: z.number() }).nullable(),
  tags: z.array(z.object({ label: z.string() })),
});
const limit = { name: 'limit', in: 'query', required: false, schema: { type: 'integer', maximum: 100 } };

function api({ body = input as z.ZodType, answer = output as z.ZodType, ...changes } = {}) {
  const {
    path = '/things',
    method = 'post',
    status = 201,
    parameters = [limit],
    ...rest
  } = changes as Record<string, never>;
  const content = (schema: z.ZodType, io: 'input' | 'output') => ({
    'application/json': { schema: z.toJSONSchema(schema, { io }) },
  });
  const operation = {
    operationId: 'makeThing',
    parameters,
    requestBody: { required: true, content: content(body, 'input') },
    responses: { [status]: { description: 'Made', content: content(answer, 'output') } },
    ...rest,
  };
  return { openapi: '3.1.0', paths: { [path]: { [method]: operation } } };
}

const taking = (fields: z.ZodRawShape) => ({ body: input.extend(fields) });
const giving = (fields: z.ZodRawShape) => ({ answer: output.extend(fields) });

test.each(
  Object.entries({
    'a route that has moved': { path: '/items' },
    'another method': { method: 'put' },
    'another operation id': { operationId: 'createThing' },
    'another status': { status: 200 },
    'a parameter that is gone': { parameters: [] },
    'a parameter that is now required': { parameters: [{ ...limit, required: true }] },
    'a new required parameter': { parameters: [limit, { ...limit, name: 'page', required: true }] },
    'a lower bound on a parameter': { parameters: [{ ...limit, schema: { type: 'integer', maximum: 50 } }] },
    'a body that is gone': { requestBody: undefined },
    'an input that is gone': { body: input.omit({ kind: true }) },
    'a new required input': taking({ size: z.number() }),
    'an input that is now required': taking({ kind: z.enum(['a', 'b']) }),
    'an input of another type': taking({ name: z.number() }),
    'a shorter input': taking({ name: z.string().max(10) }),
    'a new pattern for an input': taking({ name: z.string().max(20).regex(/^a/) }),
    'a value that is no longer taken': taking({ kind: z.enum(['a']).optional() }),
    'a form that is no longer taken': taking({ work: z.object({ command: z.string() }) }),
    'an output that is gone': { answer: output.omit({ id: true }) },
    'an output that may now be missing': giving({ id: z.string().optional() }),
    'an output that may now be null': giving({ id: z.string().nullable() }),
    'an output of another type': giving({ id: z.number() }),
    'a field that is gone from a nullable output': giving({
      owner: z.object({ name: z.string() }).nullable(),
    }),
    "a field that is gone from a list's items": giving({ tags: z.array(z.object({ text: z.string() })) }),
    'a value that is renamed in an output': giving({ status: z.enum(['open', 'closed']) }),
  }),
)('%s breaks', (_name, changes) => {
  expect(breakingChanges(api(), api(changes))).not.toEqual([]);
});

test.each(
  Object.entries({
    'no change': {},
    'other words': { summary: 'Make one.', ...taking({ name: z.string().max(20).describe('Its name.') }) },
    'a new optional parameter': { parameters: [{ ...limit, name: 'page' }, limit] },
    'a new optional input': taking({ size: z.number().optional() }),
    'an input that is now optional': taking({ name: z.string().max(20).optional() }),
    'an input that may now be null': taking({ name: z.string().max(20).nullable() }),
    'a longer input': taking({ name: z.string().max(40) }),
    'another value that is taken': taking({ kind: z.enum(['c', 'a', 'b']).optional() }),
    'a new output': giving({ size: z.number() }),
    'a new field in a nullable output': giving({
      owner: output.shape.owner.unwrap().extend({ id: z.string() }).nullable(),
    }),
    'an output that is never null now': giving({ owner: output.shape.owner.unwrap() }),
    'another value in an output': giving({ status: z.enum(['open', 'paused', 'done']) }),
  }),
)('%s breaks nothing', (_name, changes) => {
  expect(breakingChanges(api(), api(changes))).toEqual([]);
});

test('a new route breaks nothing', () => {
  const paths = { ...api().paths, ...api({ path: '/items' }).paths };
  expect(breakingChanges(api(), { ...api(), paths })).toEqual([]);
});
