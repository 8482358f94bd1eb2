import {
  eventually,
  type ModelServer,
  Sandbox,
  startModelServer,
  startStack,
  type TestStack,
} from '@muster/testing';
import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

let sandbox: Sandbox;
let stack: TestStack;
let model: ModelServer;
let collector: Server;
let env: Record<string, string>;
const spans = [];
const projectId = 'shop';

beforeAll(async () => {
  sandbox = new Sandbox();
  model = await startModelServer(() => ({ text: 'A private answer.' }));
  // OTLP over HTTP, in its JSON encoding.
  collector = createServer(async (request, response) => {
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
      const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
      spans.push(...scopeSpans.flatMap((scope) => scope.spans).map((span) => ({ ...span, service })));
    }
    response.end('{}');
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  env = {
    ...model.env,
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_BSP_SCHEDULE_DELAY: '100',
  };
  stack = await startStack(sandbox, [], env);
  await stack.client.createProject({ id: projectId, name: 'Shop' });
});
afterAll(async () => {
  await stack.stop();
  await model.close();
  collector.close();
  sandbox.remove();
});

const get = (path: string, headers = {}) =>
  fetch(stack.connection.url + path, {
    headers: { authorization: `Bearer ${stack.connection.token}`, ...headers },
  });

test("a caller's trace follows a later task from the gateway to its model call, with none of its text", async () => {
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const plan = {
    agents: { ada: { provider: 'anthropic', model: 'scripted', price: { input: 1000, output: 0 } } },
    tasks: [
      { id: 'build', command: 'true' },
      {
        id: 'notes',
        agent: 'ada',
        prompt: 'A private prompt.',
        dependsOn: 'build',
        verify: 'false',
        retries: 0,
      },
    ],
  };
  await fetch(`${stack.connection.url}/api/projects/${projectId}/plans`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${stack.connection.token}`,
      'content-type': 'application/json',
      traceparent: `00-${traceId}-00f067aa0ba902b7-01`,
    },
    body: JSON.stringify(plan),
  });
  const wayTo = (span) =>
    span
      ? [...wayTo(spans.find(({ spanId }) => spanId === span.parentSpanId)), `${span.service} ${span.name}`]
      : [];
  await eventually(() => {
    expect(wayTo(spans.find(({ name }) => name === 'chat scripted'))).toEqual([
      'muster-gateway POST /api/projects/:projectId/plans',
      'muster-gateway createPlan',
      'muster-dispatcher startPlan',
      'muster-runner prompt notes',
      'muster-runner chat scripted',
    ]);
    const traced = spans.filter((span) => span.traceId === traceId);
    expect(traced.map(({ service, name }) => `${service} ${name}`)).toEqual(
      expect.arrayContaining([
        'muster-coordinator process run.wanted',
        'muster-coordinator finishRun',
        'muster-dispatcher process run.finished',
      ]),
    );
    expect(traced.find(({ name }) => name === 'verify notes')).toMatchObject({ status: { code: 2 } });
  });
  expect(JSON.stringify(spans)).not.toMatch(/private|heartbeat/);
});

test('the metrics need a token, and count that work once for each service', async () => {
  expect((await get('/metrics', { authorization: '' })).status).toBe(401);
  await eventually(async () => {
    const text = await (await get('/metrics')).text();
    const lines = text.replace(/,?replica="[^"]*"/g, '').split('\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        'muster_runs_finished_total{status="completed",reason="",service="coordinator"} 2',
        'muster_runs_finished_total{status="failed",reason="check_failed",service="coordinator"} 1',
        'muster_model_tokens_total{direction="input",service="coordinator"} 100',
        'muster_model_cost_usd_total{service="coordinator"} 0.1',
        'muster_runs{status="running",service="coordinator"} 0',
        'muster_slots{service="coordinator"} 4',
        'muster_parked_events{service="history"} 0',
        'muster_service_up{of="scheduler",service="gateway"} 1',
        'muster_operation_seconds_count{operation="startPlan",service="dispatcher"} 1',
        'muster_http_responses_total{method="GET",route="/metrics",status="401",service="gateway"} 1',
      ]),
    );
    expect(lines.filter((line) => line.startsWith('# TYPE muster_operations_total'))).toHaveLength(1);
  });
});

test('the doctor finds nothing on a sound stack, and otherwise says how to fix each fault', async () => {
  const doctor = async (more = {}) => {
    const { stdout, exitCode } = await sandbox.muster(['doctor'], { env: { ...env, ...more } });
    return [exitCode, ...stdout.split('\n').filter((line) => line.startsWith('  fix'))];
  };
  expect(await doctor()).toEqual([0]);

  await stack.client.applyManifest({
    projectId,
    agents: { gem: { provider: 'google', model: 'm' }, cod: { profile: 'codex' } },
  });
  chmodSync(join(sandbox.env.MUSTER_HOME, 'secrets.json'), 0o644);
  rmSync(join(sandbox.bin, 'git'));
  expect((await doctor()).sort()).toEqual([
    expect.stringMatching(/git: .*Install git/),
    expect.stringMatching(/No runner suits cod/),
    expect.stringMatching(/gem needs GEMINI_API_KEY/),
    expect.stringMatching(/chmod 600 .*secrets.json/),
    1,
  ]);
  expect(await doctor({ MUSTER_URL: stack.connection.url, MUSTER_TOKEN: 'wrong' })).toContainEqual(
    expect.stringMatching(/token: .*does not know/),
  );
});
