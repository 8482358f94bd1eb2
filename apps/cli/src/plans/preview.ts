import { type PlanFile, PRIORITIES, type TaskStatus } from '@muster/contracts';
import { planGraph, taskTitle } from '@muster/plans';
import type { ReadSource } from './source-file';

/** A plan as it would stand at its start, in the shape of a submitted one but without ids. */
export function previewOf(
  plan: PlanFile,
  { format, warnings }: Pick<ReadSource, 'format' | 'warnings'>,
): object {
  const settled = new Set(plan.tasks.filter(({ done }) => done).map(({ id }) => id));
  for (const { id, after } of plan.checkpoints ?? [])
    if (after.every((key) => settled.has(key))) settled.add(id);
  const waitsFor = new Map(planGraph(plan).map((node) => [node.key, node.waitsFor]));
  const statusOf = (key: string): TaskStatus => {
    if (settled.has(key)) return 'completed';
    return waitsFor.get(key)?.every((dependency) => settled.has(dependency)) ? 'available' : 'blocked';
  };

  return {
    name: plan.name,
    status: plan.tasks.every(({ done }) => done) ? 'completed' : 'running',
    repo: plan.repo ?? null,
    branch: plan.branch ?? null,
    format,
    warnings,
    tasks: plan.tasks.map((task) => ({
      key: task.id,
      title: taskTitle(task),
      status: statusOf(task.id),
      dependsOn: [...new Set(task.dependsOn)],
      parent: task.parent ?? null,
      priority: task.priority ?? PRIORITIES.normal,
      command: task.command,
      prompt: task.prompt,
      verify: task.verify ?? plan.defaults?.verify ?? [],
      attempts: 0,
      result: null,
      error: null,
    })),
    checkpoints: plan.checkpoints ?? [],
  };
}
