import { AGENT_STATUSES, fleetAgentSchema, fleetStatusSchema } from '@muster/contracts';
import fc from 'fast-check';
import { appendAgents, pageOfFleet } from './fleet';
import { musterAgent } from './muster-agent';

const at = (second: number) => new Date(second * 1000).toISOString();
const ready = {
  uuid: '550e8400-e29b-41d4-a716-446655440000',
  projectId: 'shop',
  id: 'ada',
  name: null,
  role: null,
  executor: 'llm',
  capabilities: [],
  stopped: false,
  isServed: true,
  openRun: null,
  activeRuns: 0,
  lastRun: null,
  createdAt: at(1),
  updatedAt: at(1),
};
const run = (startedAt: string | null) => ({ id: 'run', title: 'Fix it', taskId: null, startedAt });
const agentsOf = (statuses) =>
  statuses.map((status, index) => ({ ...musterAgent(ready), workspace_name: `a${index}`, status }));
const anyStatuses = fc.array(fc.constantFrom(...AGENT_STATUSES), { maxLength: 30 });

describe("an agent's status", () => {
  it('goes through its life', () => {
    const life = [
      ['offline', { isServed: false, openRun: run(null) }],
      ['running', { isServed: true }],
      ['idle', { openRun: null }],
      ['busy', { openRun: run(at(2)), activeRuns: 1 }],
      ['idle', { openRun: null, activeRuns: 0, lastRun: { failure: null, finishedAt: at(3) } }],
      ['busy', { openRun: run(null) }],
      ['error', { openRun: null, lastRun: { failure: 'It broke.', finishedAt: at(4) } }],
      ['idle', { updatedAt: at(5) }],
      ['offline', { isServed: false }],
      ['stopped', { stopped: true }],
    ];
    const facts = { ...ready };
    expect(life.map(([, change]) => musterAgent(Object.assign(facts, change)).status)).toEqual(
      life.map(([status]) => status),
    );
  });

  it('keeps the rules of the model, whatever the facts', () => {
    const time = fc.integer({ min: 0, max: 9 }).map(at);
    const anyFacts = fc.record({
      capabilities: fc.array(fc.constantFrom('', ' ', 'go', 'sql', undefined)),
      stopped: fc.boolean(),
      isServed: fc.boolean(),
      openRun: fc.option(fc.option(time).map(run)),
      activeRuns: fc.nat(1),
      lastRun: fc.option(fc.record({ failure: fc.option(fc.string()), finishedAt: time })),
      createdAt: time,
      updatedAt: time,
    });
    const property = fc.property(anyFacts, (facts) => {
      const agent = fleetAgentSchema.parse(musterAgent({ ...ready, ...facts }));
      const times = [agent.created_at, agent.updated_at, agent.last_activity_at ?? agent.updated_at];
      expect(times).toEqual(times.toSorted());
      expect(agent.capabilities.filter((one) => !one.trim())).toEqual([]);
      expect(agent.status === 'stopped').toBe(facts.stopped);
      expect(agent.status === 'offline').toBe(!facts.stopped && !agent.connected);
      if (agent.status === 'idle') expect(agent.current_assignment).toBeNull();
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("the fleet's status", () => {
  it('is unused and healthy when the fleet is empty', () => {
    expect(pageOfFleet([], 0, { limit: 0 }).fleet_status).toMatchObject({
      total_agents: 0,
      fleet_utilization: 0,
      unhealthy_agents: 0,
      healthy_percentage: 1,
    });
  });

  it('follows its formulas over all agents, whatever is listed', () => {
    const property = fc.property(anyStatuses, fc.constantFrom(...AGENT_STATUSES), (statuses, status) => {
      fc.pre(statuses.length > 0);
      const count = (...wanted) => statuses.filter((one) => wanted.includes(one)).length;
      const fleet = pageOfFleet(agentsOf(statuses), 7, { status, limit: 2 });
      expect(fleetStatusSchema.parse(fleet.fleet_status)).toMatchObject({
        ...Object.fromEntries(AGENT_STATUSES.map((one) => [`agents_${one}`, count(one)])),
        total_agents: statuses.length,
        total_active_tasks: 7,
        fleet_utilization: count('busy') / statuses.length,
        unhealthy_agents: count('error', 'offline'),
        healthy_percentage: count('running', 'idle', 'busy', 'stopped') / statuses.length,
      });
      expect(fleet.total_count).toBe(count(status));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("pages through Muster's agents and Coder's as through one list", () => {
    const anyQuery = fc.record({
      status: fc.constantFrom(undefined, 'busy'),
      cursor: fc.nat(30).map(String),
      limit: fc.nat(10),
    });
    const property = fc.property(anyStatuses, fc.nat(30), anyQuery, (statuses, split, query) => {
      const all = agentsOf(statuses);
      const busy = (agents) => agents.filter(({ status }) => status === 'busy').length;
      const own = all.slice(0, split);
      const whole = pageOfFleet(all, busy(all), query);
      expect(appendAgents(pageOfFleet(own, busy(own), query), all.slice(split), query)).toEqual({
        ...whole,
        fleet_status: { ...whole.fleet_status, computed_at: expect.any(String) },
      });
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
