import { parsePsOutput } from './process-table';
import { membersOf } from './process-tree';

const table = parsePsOutput(`
    1     0     1 Ss   /sbin/launchd
  100    50   100 Ss   /bin/sh -c make MUSTER_PROCESS_MARK=r.1. HOME=/Users/me
  101   100   101 Ss   left-the-group-and-its-environment
  102     1   101 S    orphan-of-that
  103     1   103 Ss   daemon MUSTER_PROCESS_MARK=r.1.
  104   100   100 Z    (dead)
  105     1   105 S    seen-before
  200    50   200 Ss   another-task MUSTER_PROCESS_MARK=r.10.
`);

it('finds a tree by group, mark and descent, and nothing of another task', () => {
  const members = membersOf(table, { group: 100, mark: 'r.1.' }, new Set([105, 999]));
  expect([...members].sort()).toEqual([100, 101, 102, 103, 105]);
});
