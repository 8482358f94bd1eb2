import { groupBy, type Task, type TaskStatus } from '@muster/contracts';

const MAX_INDENT = 6;
const URGENCY: Record<TaskStatus, number> = {
  failed: 0,
  'in-progress': 0,
  claimed: 0,
  available: 1,
  blocked: 2,
  cancelled: 3,
  completed: 3,
};

export interface TreeRow {
  task: Task;
  /** The lines that lead to it. */
  guide: string;
}

/** Each task under its parent, or else under the last task that it depends on. */
export function treeRows(tasks: Task[]): TreeRow[] {
  const keys = new Set(tasks.map(({ key }) => key));
  const children = groupBy(
    tasks,
    ({ parent, dependsOn }) => parent ?? dependsOn.findLast((key) => keys.has(key)),
  );
  const rows: TreeRow[] = [];
  const placed = new Set<Task>();
  const stack: { task: Task; stem: string; guide: string }[] = [];
  const descend = (siblings: Task[], stem: string): void => {
    // A long chain goes straight down rather than off the screen.
    const isIndented = stem.length < MAX_INDENT * 3;
    siblings.toReversed().forEach((task, fromEnd) => {
      const [fork, trunk] = fromEnd === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
      stack.push({ task, guide: stem + (isIndented ? fork : ''), stem: stem + (isIndented ? trunk : '') });
    });
  };

  // A parent that depends on its own child is under no root, so every task gets its turn as one.
  for (const root of [...(children.get(undefined) ?? []), ...tasks]) {
    stack.push({ task: root, stem: '', guide: '' });
    for (let next = stack.pop(); next; next = stack.pop()) {
      if (placed.has(next.task)) continue;
      placed.add(next.task);
      rows.push({ task: next.task, guide: next.guide });
      descend(children.get(next.task.key) ?? [], next.stem);
    }
  }
  return rows;
}

/** All rows if they fit. Otherwise those that matter most, as a flat list in the same order. */
export function fitRows(rows: TreeRow[], room: number): TreeRow[] {
  if (rows.length <= room) return rows;
  const kept = new Set(
    rows.toSorted((a, b) => URGENCY[a.task.status] - URGENCY[b.task.status]).slice(0, room),
  );
  return rows.filter((row) => kept.has(row)).map(({ task }) => ({ task, guide: '' }));
}
