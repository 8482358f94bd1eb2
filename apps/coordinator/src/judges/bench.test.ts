import { Bench } from './bench';
import { withReadingTools } from './built-in-judges';

const ada = {
  provider: 'anthropic',
  model: 'large',
  price: { input: 9, output: 9 },
  contextWindow: 1_000_000,
};

function seat(judge, definitions, question = {}, stopped = []) {
  const agents = Object.entries(definitions).map(([id, definition]) => ({
    id,
    definition,
    stopped: stopped.includes(id),
  }));
  const capacity = { hasSuitableRunner: () => false };
  const bench = new Bench({}, { listRecords: async () => [] }, agents, capacity);
  const asking = { id: 'run', projectId: 'p', work: { kind: 'prompt', prompt: 'Judge.' } };
  return bench.seat(asking, { schema: {}, like: 'ada', ...question }, judge);
}

test("stopping the author does not take its work's reviewer away", async () => {
  const { agent, outcome } = await seat('evaluator', { ada }, {}, ['ada']);
  expect([agent?.model, outcome]).toEqual(['large', undefined]);
});

test('a stopped agent is not selected', async () => {
  const { outcome } = await seat('selector', { ada, bob: ada }, { staffing: { passedOver: [] } }, ['ada']);
  expect(outcome).toMatchObject({ result: { answer: { agent: 'bob' } } });
});

test("a project's own judge can have fewer tools, and never one that changes anything", async () => {
  const tools = ['read_file', 'add_tasks', 'write_document', 'Bash', 'mcp__github'];
  const { agent } = await seat('evaluator', { ada, 'muster-evaluator': { tools } });
  expect(agent.tools).toEqual(['read_file']);
});

test("a judge with another model does not take the lender's price or sizes", async () => {
  const { agent } = await seat('triage', { ada, 'muster-triage': { model: 'small' } });
  expect([agent.provider, agent.model, agent.price, agent.contextWindow]).toEqual([
    'anthropic',
    'small',
    undefined,
    undefined,
  ]);
  expect((await seat('triage', { ada })).agent.price).toEqual(ada.price);
});

test("a participant whose tools have Claude Code's names can still read", () => {
  expect(withReadingTools({ tools: ['Read', 'Grep', 'Bash'] }).tools).toEqual(['read_file', 'search_files']);
});

test("a project's own judge that is stopped is waited for, and not replaced", async () => {
  const { agent } = await seat('evaluator', { ada, 'muster-evaluator': { model: 'strict' } }, {}, [
    'muster-evaluator',
  ]);
  expect(agent).toMatchObject({ model: 'strict', stopped: true });
});
