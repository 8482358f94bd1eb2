import { fenced, headOf } from '@muster/contracts';
import type { PlanRecord } from '../plans/plan-record';
import type { Addition } from './added-task';
import type { TaskRecord } from './task-record';

/** A task that makes the changes asked for in work that has landed. The plan's final checks may be past, so it runs them. */
export function followUpOf(plan: PlanRecord, task: TaskRecord, comment: string): Addition {
  const { spec, outline, progress } = task;
  const { origin, repository } = spec.home ?? {};
  return {
    projectId: plan.projectId,
    origin,
    repository: repository && { url: repository.url, base: repository.base },
    setup: repository?.setup,
    copy: repository?.copy,
    tasks: [
      {
        title: `Changes to: ${headOf(outline.title, 200)}`,
        prompt: `A person has read the work on the task "${task.key}", and asks for these changes:\n\n${fenced(comment)}`,
        assignedTo: progress.assignedTo,
        dependsOn: [task.id],
        verify: [...new Set([...spec.verify, ...(plan.settings.checks ?? [])])],
        demands: spec.demands,
        env: spec.env,
        timeout: spec.timeoutSeconds,
        budget: spec.budget,
        approval: spec.approval,
        triage: spec.triage,
        reviews: spec.reviews,
        acceptance: spec.acceptance
          ? [
              'It makes the changes that were asked for.',
              ...spec.acceptance.map((criterion) => `Unless those changes say otherwise: ${criterion}`),
            ]
          : [],
      },
    ],
  };
}
