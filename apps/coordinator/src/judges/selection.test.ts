import fc from 'fast-check';
import { rank } from './selection';

const agent = (id, facts = {}) => ({ id, capabilities: [], load: 0, attempts: 0, successes: 0, ...facts });
const choice = (candidates, wants = {}) => {
  const { finalists, reason, isAmbiguous } = rank(candidates, { passedOver: [], ...wants });
  return isAmbiguous ? finalists.map(({ id }) => id) : `${finalists[0].id}: ${reason}`;
};

test('scope goes before capabilities, those before load, and load before past success', () => {
  const api = agent('api', { scope: 'Backend', load: 9 });
  const dba = agent('dba', { capabilities: ['SQL'], load: 5 });
  expect(choice([dba, api], { scope: 'backend', capabilities: ['sql'] })).toBe(
    'api: It owns the scope "backend".',
  );
  expect(choice([agent('idle'), dba], { capabilities: ['sql'] })).toBe('dba: It has sql.');
  const star = { attempts: 5, successes: 5 };
  expect(choice([agent('a', { ...star, load: 1 }), agent('b')])).toBe('b: It has the least work.');
  expect(choice([agent('a', { attempts: 5, successes: 1 }), agent('b', star)])).toBe(
    'b: It has the best record.',
  );
});

test('one lucky attempt is no record, and equals need no model', () => {
  expect(choice([agent('a'), agent('b', { attempts: 1, successes: 1 })])).toBe(
    'a: It is the first of equals.',
  );
});

test('specialists whom the task does not tell apart go to a model, the idle one first', () => {
  expect(choice([agent('css', { role: 'Design', load: 1 }), agent('dba', { role: 'Data' })])).toEqual([
    'dba',
    'css',
  ]);
});

test('someone is always left, and never an agent without the scope when one has it', () => {
  const scopes = fc.constantFrom('a', 'b', undefined);
  const skills = fc.subarray(['x', 'y']);
  const agents = fc.array(fc.record({ scope: scopes, capabilities: skills, load: fc.nat(2) }), {
    minLength: 1,
  });
  fc.assert(
    fc.property(agents, scopes, skills, (facts, scope, capabilities) => {
      const { finalists } = rank(
        facts.map((each, id) => agent(id, each)),
        { scope, capabilities, passedOver: [] },
      );
      expect(finalists.length).toBeGreaterThan(0);
      if (scope && facts.some((each) => each.scope === scope))
        expect(finalists.every((each) => each.scope === scope)).toBe(true);
    }),
    { seed: 8 },
  );
});
