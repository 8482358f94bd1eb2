import { eventually } from '@muster/testing';
import { OUTSIDE_HOST, type SealedStack } from './sealed-stack';
import type { World } from './world';

/** Makes a project with one or two of everything, and has the world forget the project before it. Gives what was refused. */
export async function furnish(stack: SealedStack, world: World, id: string): Promise<string[]> {
  const refusals: string[] = [];
  const project = `/api/projects/${id}`;
  async function call(method: string, path: string, body?: object): Promise<void> {
    const { status, text } = await stack.send({ method, path, body: body && JSON.stringify(body) });
    if (status >= 300 || status === 0) refusals.push(`${method} ${path} gave ${status}: ${text}`);
    else world.learn({ path: path.split('?')[0] }, JSON.parse(text));
  }
  const add = (kind: string, body: object): Promise<void> => call('POST', `${project}/${kind}`, body);

  world.moveTo(id);
  await call('POST', '/api/projects', { id, name: id });
  await add('agents', { id: 'ann', name: 'Ann', visibility: 'external' });
  await add('agents', { id: 'bob', name: 'Bob', reportsTo: 'ann' });
  const gates = ['a', 'b', 'c'].map((key) => ({ id: key, command: 'true', approval: 'before' }));
  await add('plans', { tasks: [...gates, { id: 'd', prompt: 'Do it.', agent: 'bob', dependsOn: ['a'] }] });
  await add('tasks', { title: 'For anyone' });
  await add('tasks', { title: 'A command', command: 'true' });
  await add('agent-runs', { prompt: 'Do it.', agent: 'ann' });
  await add('documents', { name: 'a.md', content: 'Ann builds a page.' });
  await add('entities', { type: 'service', name: 'api' });
  await add('entities', { type: 'service', name: 'web' });
  await add('relationships', { from: 'service:api', type: 'uses', to: 'service:web' });
  await add('grants', { agentId: 'bob', operations: ['run_command'] });
  await add('schedules', { cron: '0 0 29 2 *', command: 'true' });
  await add('triggers', { name: 'read', on: 'on_document_ingested', command: 'true' });
  await add('triggers', { name: 'hook', webhook: 'standard', command: 'true' });
  await add('drafts', { description: 'Add a page.' });
  await add('discussions', { topic: 'Which?', agents: ['ann', 'bob'] });
  await add('manifest', { mcpServers: { files: { type: 'stdio', command: 'true' } } });
  await call('PUT', '/api/webhook-allowlist', { ranges: ['127.0.0.1/32'] });
  await call('POST', '/api/webhooks', { name: id, url: `http://${OUTSIDE_HOST}/hook`, projectId: id });
  await call('POST', '/api/credentials', {
    name: id,
    type: 'token',
    host: OUTSIDE_HOST,
    secret: `secret-of-${id}`,
  });
  await call('POST', '/api/tokens', { name: id, role: 'viewer' });
  await call('POST', '/agents', { name: id, description: 'A blueprint.' });
  await call('POST', '/runner/register', { hostname: id, project_dir: '/nowhere', executor_profile: 'a' });
  await call('POST', '/runs', { type: 'start_session', prompt: 'Do it.' });
  await eventually(async () => {
    const { text } = await stack.send({ method: 'GET', path: `${project}/approvals` });
    expect(JSON.parse(text).items).not.toHaveLength(0);
  });
  await call('GET', `/api/fleet?projectId=${id}`);
  for (const kind of ['tasks', 'approvals', 'mcp-servers']) await call('GET', `${project}/${kind}`);
  return refusals;
}
