import fc from 'fast-check';
import { checkPlan } from '../check/check-plan';
import { arbitraryPlan } from '../fixtures/arbitrary-plan';
import { dependenciesOf, read, upstreamOf } from '../fixtures/reading';
import { criticalPath } from './critical-path';
import { familyOf } from './family';
import { planGraph, type PlanLinks } from './plan-graph';
import { selectUntil } from './select-until';

const waits = (plan: PlanLinks) =>
  Object.fromEntries(planGraph(plan).map(({ key, waitsFor }) => [key, waitsFor.toSorted().join(' ')]));

describe('planGraph', () => {
  it("hands a parent's dependencies and checkpoints down at any depth, and finishes the parent last", () => {
    const tasks = [
      { id: 'a' },
      { id: 'epic', dependsOn: ['a'] },
      { id: 'story', parent: 'epic' },
      { id: 'leaf', parent: 'story' },
    ];
    expect(waits({ tasks, checkpoints: [{ id: 'gate', after: ['a'], before: ['epic'] }] })).toEqual({
      a: '',
      epic: 'a gate story',
      story: 'a gate leaf',
      leaf: 'a gate',
      gate: 'a',
    });
  });

  it("does not hand down a parent's dependency on its own child", () => {
    const tasks = [
      { id: 'epic', dependsOn: ['a'] },
      { id: 'a', parent: 'epic' },
      { id: 'b', parent: 'epic' },
    ];
    expect(waits({ tasks })).toEqual({ epic: 'a b', a: '', b: '' });
  });

  it('lets a finished task wait for nothing', () => {
    expect(waits({ tasks: [{ id: 'a' }, { id: 'b', dependsOn: ['a'], done: true }] }).b).toBe('');
  });

  it('can be run to the end exactly when the check finds no dependency cycle', () => {
    const property = fc.property(arbitraryPlan, (plan) => {
      const checked = checkPlan(plan);
      fc.pre(checked.ok || checked.faults.every(({ message }) => message.startsWith('Dependency cycle')));
      const graph = planGraph(plan);
      const finished = new Set<string>();
      for (let round = 0; round < graph.length; round++) {
        for (const { key, waitsFor } of graph)
          if (waitsFor.every((other) => finished.has(other))) finished.add(key);
      }
      expect(finished.size === graph.length).toBe(checked.ok);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('criticalPath', () => {
  it('is the longest chain of unfinished tasks, through checkpoints', () => {
    const { plan } = read(`
      tasks:
        - { id: old, done: true }
        - { id: short, command: x }
        - { id: a, command: x, dependsOn: old }
        - { id: b, command: x }
        - { id: c, command: x, dependsOn: [short, b] }
      checkpoints: [{ id: gate, after: a, before: b }]`);
    expect(criticalPath(plan)).toEqual(['a', 'b', 'c']);
  });
});

describe('selectUntil', () => {
  const { plan } = read(`
    tasks:
      - { id: setup, command: x }
      - { id: epic, dependsOn: setup }
      - { id: model, command: x, parent: epic }
      - { id: view, command: x, parent: epic }`);

  it('keeps what a child inherits, without its parent and siblings', () => {
    expect(dependenciesOf(selectUntil(plan, 'model'))).toEqual({ setup: '', model: 'setup' });
  });

  it('suggests a near id', () => {
    expect(() => selectUntil(plan, 'modle')).toThrow('Did you mean "model"?');
  });

  it('gives a valid plan of exactly the target and its upstream, in the same order', () => {
    const valid = arbitraryPlan.filter((candidate) => checkPlan(candidate).ok);
    const property = fc.property(valid, (whole) => {
      const family = familyOf(whole.tasks);
      // A parent's link to a descendant is handed down to its children if the tasks in between are not selected.
      fc.pre(
        whole.tasks.every(({ id, dependsOn = [] }) =>
          dependsOn.every((key) => !family.isDescendant(key, id)),
        ),
      );
      const selected = selectUntil(whole, 't0');
      const graph = planGraph(selected);
      expect(checkPlan(selected).ok).toBe(true);
      expect(new Set(graph.map(({ key }) => key))).toEqual(upstreamOf(whole, 't0').add('t0'));
      for (const { key } of graph) expect(upstreamOf(selected, key)).toEqual(upstreamOf(whole, key));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
