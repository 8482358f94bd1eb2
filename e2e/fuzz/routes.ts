import {
  HOOKS_PATH,
  HTTP_RUNNER_ROUTES,
  internalOperations,
  type JsonSchema,
  sessionEventSchema,
  toJsonSchema,
} from '@muster/contracts';
import { z } from 'zod';
import type { SealedStack } from './sealed-stack';

export interface Route {
  name: string;
  method: string;
  /** With `{name}` parameters. */
  path: string;
  parameters: Record<string, JsonSchema>;
  query?: JsonSchema;
  body?: JsonSchema;
  /** Puts the body in its protocol's envelope. */
  wrap?(body: unknown): unknown;
}

interface Described {
  operationId: string;
  parameters?: { name: string; in: string; required?: boolean; schema: JsonSchema }[];
  requestBody?: { content: Record<string, { schema: JsonSchema }> };
}

const schemaOf = (shape: z.ZodRawShape): JsonSchema => toJsonSchema(z.object(shape), 'input');
const textParameters = (path: string): Route['parameters'] =>
  Object.fromEntries(
    [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, { type: 'string', maxLength: 100 }]),
  );
const jsonRpc = (method: string, params: unknown): object => ({ jsonrpc: '2.0', id: 1, method, params });

async function documented(stack: SealedStack): Promise<Route[]> {
  const { text } = await stack.send({ method: 'GET', path: '/openapi.json' });
  const { paths } = JSON.parse(text) as { paths: Record<string, Record<string, Described>> };
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId, parameters = [], requestBody }]) => {
      const within = (place: string) => parameters.filter((one) => one.in === place);
      const schemas = (place: string) =>
        Object.fromEntries(within(place).map(({ name, schema }) => [name, schema]));
      const required = within('query').flatMap(({ name, required }) => (required ? [name] : []));
      return {
        name: operationId,
        method: method.toUpperCase(),
        path,
        parameters: schemas('path'),
        query: { type: 'object', properties: schemas('query'), required },
        body: requestBody?.content['application/json'].schema,
      };
    }),
  );
}

/** The runner protocol has its own specification, and is not in the OpenAPI document. */
function ofRunnerProtocol(): Route[] {
  return HTTP_RUNNER_ROUTES.map(({ method, path, operation }) => {
    const input = operation === 'health' ? z.object() : (internalOperations[operation].input as z.ZodObject);
    const own = Object.entries(input.shape).filter(
      ([field]) => !['caller', 'run_token'].includes(field) && !path.includes(`:${field}`),
    );
    const fields =
      operation === 'addHttpSessionEvent'
        ? toJsonSchema(sessionEventSchema, 'input')
        : schemaOf(Object.fromEntries(own));
    const template = path.replace(/:(\w+)/g, '{$1}');
    const place = method === 'GET' || method === 'DELETE' ? 'query' : 'body';
    return { name: operation, method, path: template, parameters: textParameters(template), [place]: fields };
  });
}

export const MCP_HEADERS = { accept: 'application/json, text/event-stream' };

/** Tools that wait for something are left out: with no runner they would wait their whole time. */
async function ofTools(stack: SealedStack): Promise<Route[]> {
  const body = JSON.stringify(jsonRpc('tools/list', {}));
  const { text } = await stack.send({ method: 'POST', path: '/mcp', body, headers: MCP_HEADERS });
  const { tools } = JSON.parse(/\{.*\}/s.exec(text)?.[0] ?? '').result as {
    tools: { name: string; inputSchema: JsonSchema }[];
  };
  return tools
    .filter(({ name }) => !/^(wait|follow)_/.test(name))
    .map(({ name, inputSchema }) => ({
      name,
      method: 'POST',
      path: '/mcp',
      parameters: {},
      body: inputSchema,
      wrap: (given) => jsonRpc('tools/call', { name, arguments: given }),
    }));
}

function others(): Route[] {
  const route = (name: string, method: string, path: string, rest: Partial<Route> = {}): Route => ({
    name,
    method,
    path,
    parameters: textParameters(path),
    ...rest,
  });
  const a2a = '/a2a/{projectId}/{agentId}';
  const taskQuery = schemaOf({
    ...z
      .object({ contextId: z.string(), pageToken: z.string(), statusTimestampAfter: z.iso.datetime() })
      .partial().shape,
    ...z.object({ pageSize: z.int(), historyLength: z.int() }).partial().shape,
    id: z.uuid(),
  });
  return [
    route('agentCard', 'GET', `${a2a}/.well-known/agent-card.json`),
    ...['GetTask', 'ListTasks', 'CancelTask'].map((method) =>
      route(method, 'POST', a2a, { body: taskQuery, wrap: (given) => jsonRpc(method, given) }),
    ),
    route('SendMessage', 'POST', a2a, {
      body: schemaOf({
        ...z.object({ contextId: z.string(), taskId: z.string() }).partial().shape,
        messageId: z.string(),
        role: z.literal('ROLE_USER'),
        parts: z.array(z.object({ text: z.string(), data: z.unknown().optional() })).min(1),
      }),
      wrap: (message) => jsonRpc('SendMessage', { message, configuration: { returnImmediately: true } }),
    }),
    route('hook', 'POST', `${HOOKS_PATH}/{triggerId}`, { body: {} }),
    route('openSession', 'POST', '/api/session', {
      body: schemaOf({ code: z.string().optional(), token: z.string().optional() }),
    }),
    route('asset', 'GET', '/ui/assets/{file}'),
    route('page', 'GET', '/ui/{file}'),
    route('metrics', 'GET', '/metrics'),
  ];
}

export async function allRoutes(stack: SealedStack): Promise<Route[]> {
  return [...(await documented(stack)), ...ofRunnerProtocol(), ...(await ofTools(stack)), ...others()];
}
