import type { Plan } from '@muster/contracts';
import { savedWorkOf } from './saved-work';

function classify(status: string, names: string[]) {
  const task = { id: 't', key: 'task', status, result: { commit: 'new', baseCommit: 'old' } };
  const refs = new Map(names.map((name) => [`refs/muster/p/t/${name}`, 'commit']));
  return savedWorkOf({ id: 'p', tasks: [task] } as unknown as Plan, refs);
}

it("takes a checkpoint for an attempt's work only if the attempt left nothing else", () => {
  const names = ['attempt-1.1', 'attempt-1.1-checkpoint', 'attempt-1.2-checkpoint', 'attempt-1.2-other'];
  expect(classify('failed', names)).toMatchObject([
    { isSecondary: false, isUnmerged: true },
    { isSecondary: true, isUnmerged: false },
    { isSecondary: false, isUnmerged: true },
  ]);
});

it("holds a resumed run's work for unmerged once the task has landed, but not a sub-agent's", () => {
  expect(classify('completed', ['agents/a/attempt-1.1', 'resumed/r/attempt-1.1'])).toMatchObject([
    { isSecondary: true, isUnmerged: false },
    { isSecondary: true, isUnmerged: true },
  ]);
});
