import fc from 'fast-check';
import { fromSchema } from './from-schema';
import { damage, hostileBody } from './hostile';
import { MCP_HEADERS, type Route } from './routes';
import type { Call } from './sealed-stack';
import type { World } from './world';

interface Parts {
  parameters: Record<string, unknown>;
  query: unknown;
  body: unknown;
}

const LONGEST_PARAMETER = 1000;
/** Routes whose ids are not of the kind that their paths suggest. */
const SPECIAL_KINDS = [
  [/^\/agents/, 'blueprints'],
  [/^\/api\/fleet/, 'fleet'],
  [/budgets/, 'projects'],
] as const;

function escaped(value: unknown): string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  // As it is, so that the server gets a broken escape.
  if (text === '%zz') return text;
  return encodeURIComponent(text.slice(0, LONGEST_PARAMETER).toWellFormed());
}

function parameter(route: Route, name: string, world: World): fc.Arbitrary<unknown> {
  const kind = new RegExp(`([\\w-]+)/\\{${name}\\}`).exec(route.path)?.[1] ?? 'entities';
  const special = SPECIAL_KINDS.find(([pattern]) => pattern.test(route.path))?.[1];
  const known =
    name === 'type'
      ? fc.constant('service')
      : special
        ? world.idOf(special)
        : (world.hints(name) ?? world.idOf(kind));
  return fromSchema(route.parameters[name], () => known, name);
}

function toCall(route: Route, { parameters, query, body }: Parts): Call {
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => escaped(parameters?.[name]));
  const pairs = Object.entries(query ?? {}).flatMap(([name, value]) =>
    [value]
      .flat()
      .slice(0, 3)
      .map((item) => `${escaped(name)}=${escaped(item)}`),
  );
  return {
    method: route.method,
    path: pairs.length > 0 ? `${path}?${pairs.slice(0, 20).join('&')}` : path,
    body: route.body && JSON.stringify(route.wrap ? route.wrap(body) : body),
    headers: { ...MCP_HEADERS, 'a2a-version': '1.0' },
  };
}

/** Requests to a route: valid ones, and those that are spoilt in one place or have a body that is no use at all. */
export function callsTo(route: Route, world: World): Record<'valid' | 'spoilt', fc.Arbitrary<Call>> {
  const parts = fc.record({
    parameters: fc.record(
      Object.fromEntries(Object.keys(route.parameters).map((name) => [name, parameter(route, name, world)])),
    ),
    query: route.query ? fromSchema(route.query, world.hints, route.name) : fc.constant({}),
    body: route.body ? fromSchema(route.body, world.hints, route.name) : fc.constant({}),
  });
  const valid = parts.map((drawn) => toCall(route, drawn));
  const part = fc.constantFrom<keyof Parts>('parameters', ...Array(4).fill(route.body ? 'body' : 'query'));
  const spoilt = fc
    .tuple(parts, part, damage)
    .map(([drawn, name, spoil]) => toCall(route, { ...drawn, ...spoil({ [name]: drawn[name] }) }));
  const senseless = fc.tuple(valid, hostileBody).map(([call, body]) => ({ ...call, body }));
  return {
    valid,
    spoilt: fc.oneof(
      { weight: 7, arbitrary: spoilt },
      { weight: route.method === 'GET' ? 0 : 1, arbitrary: senseless },
    ),
  };
}
