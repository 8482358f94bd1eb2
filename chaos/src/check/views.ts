import type { Plan, Task } from '@muster/contracts';
import type { Evidence, History } from './evidence';

/** A fault's effects may be reported this long after its end. */
const AFTERMATH_MS = 30_000;

export function tasksOf({ state }: Evidence): { plan: Plan; task: Task; label: string }[] {
  return state.plans.flatMap((plan) =>
    plan.tasks.map((task) => ({ plan, task, label: `${plan.name}/${task.key}` })),
  );
}

/** The values that occur more than once. */
export function repeated<T>(values: T[]): T[] {
  const seen = new Set<T>();
  return [...new Set(values.filter((value) => seen.has(value) || !seen.add(value)))];
}

export function wasDiskFull({ faults }: History, at: number, isDisk: (name: string) => boolean): boolean {
  return faults.some(
    ({ kind, target, from, to = Infinity }) =>
      kind === 'fill' && isDisk(target) && from <= at && at <= to + AFTERMATH_MS,
  );
}
