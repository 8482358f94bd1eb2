import type { JsonSchema } from '@muster/contracts';
import fc from 'fast-check';
import { AWKWARD_TEXTS, denseText } from './hostile';

/** Values that make sense for a field, which its schema cannot tell: the id of something that exists, or a cron line. */
export type Hints = (field: string) => fc.Arbitrary<unknown> | undefined;

const LONGEST_TEXT = 5000;
const WORDS = ['a', 'b', 'ann', 'build', 'A_1'];

function matching(pattern: RegExp): fc.Arbitrary<string>[] {
  try {
    return [fc.stringMatching(pattern)];
  } catch {
    // fast-check cannot write text for a lookahead.
    return [];
  }
}

function text({
  pattern = '',
  format,
  minLength = 0,
  maxLength = LONGEST_TEXT,
}: JsonSchema): fc.Arbitrary<string> {
  const rule = new RegExp(pattern, pattern.includes('\\P{') ? 'u' : '');
  const longest = Math.min(maxLength, LONGEST_TEXT);
  const among = (texts: string[]): fc.Arbitrary<string>[] => {
    const fitting = texts.filter(
      (one) => one.length >= minLength && one.length <= maxLength && rule.test(one),
    );
    return fitting.length > 0 ? [fc.constantFrom(...fitting)] : [];
  };
  return fc.oneof(
    ...among(WORDS),
    ...among([...AWKWARD_TEXTS, 'x'.repeat(longest), denseText(longest)]),
    ...(format === 'uuid' ? [fc.uuid({ version: 4 })] : pattern.startsWith('^') ? matching(rule) : []),
    ...(pattern.startsWith('^') ? [] : [fc.string({ unit: 'grapheme', minLength: 1 })]),
    { weight: 1, arbitrary: fc.nat(99_999).map((number) => `n${number}`) },
  );
}

function number({ type, minimum, exclusiveMinimum, maximum = 1e300 }: JsonSchema): fc.Arbitrary<number> {
  const step = type === 'integer' ? 1 : 1e-9;
  const least = minimum ?? (typeof exclusiveMinimum === 'number' ? exclusiveMinimum + step : -1e300);
  const fitting = [1, 2, 3, 60, 2 ** 31, ...(step < 1 ? [0.5] : [])].filter(
    (one) => one >= least && one <= maximum,
  );
  return fc.constantFrom(...fitting, least, maximum);
}

function object(schema: JsonSchema, hints: Hints, field: string): fc.Arbitrary<object> {
  const { properties, required = [], additionalProperties, propertyNames = {} } = schema;
  if (!properties) {
    const keys = fromSchema({ type: 'string', ...(propertyNames as object) }, hints, '').map(String);
    const values = fromSchema(additionalProperties ?? {}, hints, `${field}.*`);
    return fc.dictionary(keys, values, { maxKeys: 2, noNullPrototype: true });
  }
  const fields = Object.entries(properties).map(
    ([name, one]) => [name, fromSchema(one, hints, name)] as const,
  );
  const optional = fields.filter(([name]) => !required.includes(name));
  // Most fields exclude some other, so a value with many would seldom pass.
  const some = fields
    .filter(([name]) => required.includes(name))
    .map(([name, value]) => fc.tuple(fc.constant(name), value));
  const more = fc
    .subarray(optional, { maxLength: Math.min(3, optional.length) })
    .chain((chosen) => fc.record(Object.fromEntries(chosen), { noNullPrototype: true }));
  const example = hints(`${field}{}`) ?? fc.constant({});
  return fc
    .tuple(fc.tuple(...some), example, more)
    .map(([entries, base, rest]) => ({ ...Object.fromEntries(entries), ...(base as object), ...rest }));
}

function ofType(schema: JsonSchema, hints: Hints, field: string): fc.Arbitrary<unknown> {
  const { type, minItems = 0, maxItems = 3 } = schema;
  const choices =
    schema.anyOf ??
    schema.oneOf ??
    (Array.isArray(type) ? type.map((one) => ({ ...schema, type: one })) : undefined);
  if (choices) return fc.oneof(...choices.map((choice) => fromSchema(choice, hints, field)));
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  switch (type) {
    case 'null':
      return fc.constant(null);
    case 'boolean':
      return fc.boolean();
    case 'integer':
    case 'number':
      return field === 'wait' ? fc.constant(0) : number(schema);
    case 'string': {
      const hint = hints(field);
      return hint
        ? fc.oneof({ weight: 9, arbitrary: hint }, { weight: 1, arbitrary: text(schema) })
        : text(schema);
    }
    case 'array':
      return fc.array(fromSchema((schema.items ?? {}) as JsonSchema, hints, field), {
        minLength: minItems,
        maxLength: Math.max(minItems, Math.min(maxItems, 2)),
      });
    case 'object':
      return object(schema, hints, field);
    default:
      return fc.jsonValue({ maxDepth: 2 });
  }
}

/** Values that a JSON Schema allows, nearly always, with a taste for its edges. `FIELD{}` hints at an object. */
export function fromSchema(schema: JsonSchema | boolean, hints: Hints, field: string): fc.Arbitrary<unknown> {
  return fc.noBias(ofType(typeof schema === 'boolean' ? {} : schema, hints, field));
}
