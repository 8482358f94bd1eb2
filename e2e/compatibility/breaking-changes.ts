interface Schema {
  [keyword: string]: unknown;
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}
interface Body {
  required?: boolean;
  content?: Record<string, { schema: Schema }>;
}
interface Operation {
  operationId?: string;
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}
export interface Api {
  paths: Record<string, Record<string, Operation>>;
  components?: { responses?: Record<string, Body> };
}
type Comparison = (before: Schema, after: Schema, at: string) => string[];

const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];

const when = (isBroken: unknown, at: string, what: string): string[] => (isBroken ? [`${at}: ${what}`] : []);
const valuesOf = (schema: Schema): unknown[] | undefined =>
  'const' in schema ? [schema.const] : schema.enum;
const otherFieldsOf = ({ additionalProperties: rest }: Schema): Schema =>
  typeof rest === 'object' ? rest : {};
const covers = (wide: Schema, narrow: Schema): boolean =>
  wide.type === undefined ||
  wide.type === narrow.type ||
  (wide.type === 'number' && narrow.type === 'integer');

/** A schema as a list of alternatives, each of one type. A reference, which is only there for recursion, is any value. */
function formsOf({ anyOf, oneOf, allOf, ...own }: Schema): Schema[] {
  const merge = (one: Schema, other: Schema): Schema => ({
    ...one,
    ...other,
    properties: { ...one.properties, ...other.properties },
    required: [...(one.required ?? []), ...(other.required ?? [])],
  });
  const choices = [(anyOf ?? oneOf ?? [{}]).flatMap(formsIn), ...(allOf ?? []).map(formsOf)];
  const start = [own.type].flat().map((type): Schema => ({ ...own, type }));
  return choices.reduce(
    (forms, more) => forms.flatMap((form) => more.map((next) => merge(form, next))),
    start,
  );
}
const formsIn = (schema: Schema): Schema[] => (Object.keys(schema).length === 0 ? [{}] : formsOf(schema));

const fewest = (lists: string[][]): string[] => lists.toSorted((a, b) => a.length - b.length)[0] ?? [];

function compareParts(before: Schema, after: Schema, at: string, compare: Comparison): string[] {
  return [
    ...(before.items || after.items ? compare(before.items ?? {}, after.items ?? {}, `${at}[]`) : []),
    ...([before, after].every(({ additionalProperties: rest }) => typeof rest === 'object')
      ? compare(otherFieldsOf(before), otherFieldsOf(after), `${at}.*`)
      : []),
    ...Object.entries(before.properties ?? {}).flatMap(([name, field]) => {
      const now = after.properties?.[name];
      return now ? compare(field, now, `${at}.${name}`) : [`${at}.${name}: is gone`];
    }),
  ];
}

function compareInputForm(before: Schema, after: Schema, at: string): string[] {
  if (!covers(after, before)) return [`${at}: no longer takes ${String(before.type ?? 'any value')}`];
  const taken = valuesOf(after);
  const isTighter = (bound: string, sign: number): boolean =>
    bound in after && !(bound in before && sign * Number(after[bound]) >= sign * Number(before[bound]));
  const tighter = [
    ...UPPER_BOUNDS.filter((bound) => isTighter(bound, 1)),
    ...LOWER_BOUNDS.filter((bound) => isTighter(bound, -1)),
    ...['pattern', 'format'].filter((rule) => rule in after && after[rule] !== before[rule]),
  ];
  const required = (after.required ?? []).filter((name) => !before.required?.includes(name));
  return [
    ...when(taken && !valuesOf(before)?.every((value) => taken.includes(value)), at, 'takes fewer values'),
    ...tighter.map((rule) => `${at}: has a stricter ${rule}`),
    ...required.map((name) => `${at}.${name}: is now required`),
    ...when(
      after.additionalProperties === false && before.additionalProperties !== false,
      at,
      'refuses unknown fields',
    ),
    ...compareParts(before, after, at, compareInput),
  ];
}

/** Whatever a client could send is still taken. */
function compareInput(before: Schema, after: Schema, at: string): string[] {
  return formsOf(before).flatMap((form) =>
    fewest(formsOf(after).map((now) => compareInputForm(form, now, at))),
  );
}

function compareOutputForm(before: Schema, after: Schema, at: string): string[] {
  if (!covers(before, after)) return [`${at}: may now be ${String(after.type ?? 'any value')}`];
  const given = valuesOf(after);
  const optional = (before.required ?? []).filter(
    (name) => after.properties?.[name] && !after.required?.includes(name),
  );
  return [
    ...when(given && valuesOf(before)?.some((value) => !given.includes(value)), at, 'has lost a value'),
    ...optional.map((name) => `${at}.${name}: may now be missing`),
    ...compareParts(before, after, at, compareOutput),
  ];
}

/** Whatever a client could read is still there. It must bear with new fields, new values and new kinds of object. */
function compareOutput(before: Schema, after: Schema, at: string): string[] {
  const [earlier, later] = [formsOf(before), formsOf(after)];
  if (earlier.some(({ type }) => type === undefined)) return [];
  const newTypes = later.filter((now) => !earlier.some((form) => covers(form, now)));
  return [
    ...newTypes.map(({ type }) => `${at}: may now be ${String(type ?? 'any value')}`),
    ...earlier.flatMap((form) =>
      fewest(later.filter((now) => covers(form, now)).map((now) => compareOutputForm(form, now, at))),
    ),
  ];
}

function compareBodies(
  before: Body | undefined,
  after: Body | undefined,
  at: string,
  compare: Comparison,
): string[] {
  if (before && !after) return [`${at}: is gone`];
  return Object.entries(before?.content ?? {}).flatMap(([mediaType, { schema }]) => {
    const now = after?.content?.[mediaType];
    return now ? compare(schema, now.schema, at) : [`${at}: is no longer ${mediaType}`];
  });
}

function compareResponses(
  before: Record<string, Body> = {},
  after: Record<string, Body> = {},
  at: string,
): string[] {
  return Object.entries(before).flatMap(([status, body]) =>
    compareBodies(body, after[status], `${at} ${status}`, compareOutput),
  );
}

function parametersOf({ parameters = [] }: Operation): Schema {
  const named = parameters.map((parameter) => ({ ...parameter, name: `${parameter.in}:${parameter.name}` }));
  return {
    type: 'object',
    properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
    required: named.filter(({ required }) => required).map(({ name }) => name),
  };
}

function compareOperations(before: Operation, after: Operation | undefined, at: string): string[] {
  if (!after) return [`${at}: is gone`];
  const newBody = before.requestBody ? [] : Object.values(after.requestBody?.content ?? {});
  return [
    ...when(before.operationId !== after.operationId, at, 'has another operationId'),
    ...compareInput(parametersOf(before), parametersOf(after), `${at} parameters`),
    ...when(
      newBody.some(({ schema }) => schema.required?.length),
      at,
      'now needs a body',
    ),
    ...compareBodies(before.requestBody, after.requestBody, `${at} body`, compareInput),
    ...compareResponses(before.responses, after.responses, at),
  ];
}

/** What a client that was written against one OpenAPI 3.1 document would trip over in a later one. */
export function breakingChanges(before: Api, after: Api): string[] {
  return [
    ...Object.entries(before.paths).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, operation]) =>
        compareOperations(operation, after.paths[path]?.[method], `${method.toUpperCase()} ${path}`),
      ),
    ),
    ...compareResponses(before.components?.responses, after.components?.responses, 'every route'),
  ];
}
