import {
  feedEventSchema,
  feedQuerySchema,
  type JsonSchema,
  NATS_PATH,
  operations,
  pathParametersOf,
  problemSchema,
  readinessSchema,
  type RoutedOperation,
  toJsonSchema,
  VERSION,
} from '@muster/contracts';
import { z } from 'zod';

const PROBLEM = { default: { $ref: '#/components/responses/Problem' } };
const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'For 24 hours, the same request with the same key creates nothing new.',
  schema: { type: 'string', minLength: 1, maxLength: 255 },
};

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  const { $schema, ...rest } = toJsonSchema(schema, io);
  return rest;
}

function response(description: string, schema: z.ZodType, mediaType = 'application/json'): object {
  return { description, content: { [mediaType]: { schema: schemaOf(schema, 'output') } } };
}

function parameters({ properties = {}, required = [] }: JsonSchema, location: 'path' | 'query'): object[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: location,
    required: required.includes(name),
    schema,
  }));
}

function describe(operation: RoutedOperation): object {
  const { name, summary, method, role, creates, bodyField, input, output } = operation;
  const inPath = pathParametersOf(operation);
  const fields = (wanted: (field: string) => boolean): JsonSchema =>
    schemaOf(
      z.strictObject(Object.fromEntries(Object.entries(input.shape).filter(([field]) => wanted(field)))),
      'input',
    );
  const rest = fields((field) => !inPath.includes(field));
  const body = bodyField ? rest.properties?.[bodyField] : rest;
  const hasBody = method !== 'GET' && Object.keys(rest.properties ?? {}).length > 0;
  return {
    operationId: name,
    summary,
    description: role === 'any' ? 'Takes a token of any role.' : `Needs the role ${role}.`,
    parameters: [
      ...parameters(
        fields((field) => inPath.includes(field)),
        'path',
      ),
      ...(method === 'GET' ? parameters(rest, 'query') : []),
      ...(creates ? [IDEMPOTENCY_KEY] : []),
    ],
    ...(hasBody && { requestBody: { required: true, content: { 'application/json': { schema: body } } } }),
    responses: { [creates ? 201 : 200]: response(creates ? 'Created' : 'OK', output), ...PROBLEM },
  };
}

/** The routes that are not operations: probes and streams. */
function otherPaths(): Record<string, object> {
  const feedParameters = parameters(schemaOf(feedQuerySchema, 'input'), 'query');
  const get = (operationId: string, summary: string, rest: object): object => ({
    get: { operationId, summary, ...rest },
  });
  return {
    '/healthz': get('health', 'Answers while the gateway lives.', {
      security: [],
      responses: { 200: { description: 'Alive' } },
    }),
    '/readyz': get('readiness', 'Whether every service can work.', {
      security: [],
      responses: { 200: response('Ready', readinessSchema), 503: response('Not ready', readinessSchema) },
    }),
    '/api/events': get('followEvents', 'The event feed as server-sent events. It honours Last-Event-ID.', {
      parameters: feedParameters,
      responses: {
        200: response('One event in each message', feedEventSchema, 'text/event-stream'),
        ...PROBLEM,
      },
    }),
    '/mcp': {
      post: {
        operationId: 'mcp',
        summary: "The Model Context Protocol over Streamable HTTP, for an agent with its run's token.",
        responses: { 200: { description: 'JSON-RPC messages' }, ...PROBLEM },
      },
    },
    [NATS_PATH]: get(
      'connectRunner',
      "NATS over WebSocket, on one runner's subjects. Needs the role runner.",
      {
        responses: { 101: { description: 'Switching protocols' }, ...PROBLEM },
      },
    ),
    '/ws': get('followEventsOverWebSocket', 'The event feed over WebSocket, one event in each message.', {
      parameters: feedParameters,
      responses: { 101: { description: 'Switching protocols' }, ...PROBLEM },
    }),
  };
}

export function openApiDocument(): object {
  const paths = otherPaths();
  for (const operation of Object.values<RoutedOperation>(operations)) {
    const path = operation.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [operation.method.toLowerCase()]: describe(operation) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Muster', version: VERSION },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: {
        Problem: response('An RFC 9457 problem document', problemSchema, 'application/problem+json'),
      },
    },
  };
}
