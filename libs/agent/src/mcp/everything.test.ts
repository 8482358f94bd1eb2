import { eventually, type Everything, startEverything } from '@muster/testing';
import { Workbench } from '../tools/fixtures/workbench';

describe.each(['stdio', 'sse', 'http'] as const)('server-everything over %s', (type) => {
  let bench: Workbench;
  let server: Everything;
  let tools: Awaited<ReturnType<Workbench['open']>>;
  const open = () => bench.open({ mcpServers: { everything: server.definition } });
  const echo = { text: 'Echo: hi', isError: false };

  beforeAll(async () => {
    bench = new Workbench();
    server = await startEverything(type);
    tools = await open();
  });
  afterAll(async () => {
    await bench.remove();
    await server.stop();
  });

  it('answers calls side by side', async () => {
    expect(tools.warnings).toEqual([]);
    const outputs = await Promise.all([
      tools.call('echo', { message: 'hi' }),
      tools.call('get-sum', { a: 2, b: 3 }),
    ]);
    expect(outputs).toEqual([echo, { text: 'The sum of 2 and 3 is 5.', isError: false }]);
  });

  it('describes what is not text, and passes on errors', async () => {
    expect((await tools.call('get-tiny-image')).text).toMatch(/\[image not shown: image\/png, \d+ bytes\]/);
    expect((await tools.call('get-resource-links', { count: 1 })).text).toContain('[link to ');
    expect((await tools.call('get-resource-reference')).text).toContain('[resource demo://');
    expect((await tools.call('get-sum', { a: 'x' })).isError).toBe(true);
  });

  if (type === 'stdio') return;

  it('connects again after the server was restarted', async () => {
    await server.stop();
    server = await startEverything(type, server.port);
    expect(await tools.call('echo', { message: 'hi' })).toEqual(echo);
  });

  it('fails a call whose server dies, and warns while it is down', async () => {
    const call = tools.call('trigger-long-running-operation', { duration: 1000, steps: 1 });
    await tools.call('echo', { message: 'hi' });
    await server.stop();
    expect(await call).toEqual({ isError: true, text: expect.not.stringContaining('timed out') });
    await eventually(async () =>
      expect((await open()).warnings).toEqual([expect.stringContaining('fetch failed')]),
    );
  });
});
