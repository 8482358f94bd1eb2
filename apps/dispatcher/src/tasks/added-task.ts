import {
  HUMAN,
  type internalOperations,
  type NewTask,
  type ParsedInputOf,
  poolBranchOf,
} from '@muster/contracts';
import { randomUUID } from 'node:crypto';
import { isPool, type PlanRecord } from '../plans/plan-record';
import { executedTask } from './task-factory';
import { defaultKeyOf, type TaskRecord, type TaskSpec } from './task-record';

export type Addition = ParsedInputOf<typeof internalOperations.storeTasks>;

function homeOf(addition: Addition, parent: TaskRecord | undefined): TaskSpec['home'] {
  const above = parent?.spec.home;
  const { projectId, repository, origin = above?.origin } = addition;
  const { setup = above?.repository?.setup ?? [], copy = above?.repository?.copy ?? [] } = addition;
  return {
    origin,
    repository: repository && { ...repository, branch: poolBranchOf(projectId), setup, copy },
  };
}

const OWN_PURPOSE = 'It does what this task asks, and no more.';
const INHERITED = 'It need not meet, but must not go against, this criterion of the task that added it: ';

/** The criteria are for the caller's whole work, of which the new task may be only a part. */
function criteriaUnder(acceptance: string[]): string[] {
  const inherited = acceptance
    .filter((criterion) => criterion !== OWN_PURPOSE)
    .map((criterion) => (criterion.startsWith(INHERITED) ? criterion : INHERITED + criterion));
  return [OWN_PURPOSE, ...inherited];
}

/** An agent cannot get round a gate, a check, a review or a budget by passing its work on to a new task. */
function underRulesOf(plan: PlanRecord, callersTask: TaskRecord | undefined, task: NewTask): NewTask {
  const { acceptance, reviews } = callersTask?.spec ?? {};
  return {
    ...task,
    ...(acceptance && { acceptance: criteriaUnder(acceptance), reviews }),
    verify: [...new Set([...(plan.settings.defaults.verify ?? []), ...(task.verify ?? [])])],
    budget: callersTask?.spec.budget,
    triage: callersTask?.spec.triage,
    ...(callersTask?.spec.approval === 'before-merge' && { approval: 'before-merge' }),
  };
}

/** A task that joins a pool or a running plan. It is stored as blocked and unassigned, and then set going. */
export function addedTask(
  plan: PlanRecord,
  task: NewTask,
  addition: Addition,
  { parent, callersTask }: { parent?: TaskRecord; callersTask?: TaskRecord },
): TaskRecord {
  const { by } = addition;
  const id = randomUUID();
  const key = task.key ?? defaultKeyOf(id);
  const home = isPool(plan) ? homeOf(addition, parent) : undefined;
  const ruled = by ? underRulesOf(plan, callersTask, task) : task;
  const record = executedTask({ ...plan, settings: { ...plan.settings, ...home } }, { ...ruled, id: key });
  const { outline, spec, progress } = record;
  return {
    ...record,
    id,
    outline: {
      ...outline,
      parent: parent?.key ?? null,
      parentTaskId: parent?.id ?? null,
      createdBy: by?.name ?? task.createdBy ?? HUMAN,
    },
    spec: {
      ...spec,
      home,
      payerPlanId: (home && by?.payerPlanId) ?? undefined,
      agentsChecks: by && task.verify,
      brief: { description: task.description, ...task.context },
      // The pool outlives its branch, which people merge and delete. Each attempt makes sure that it is there.
      stages: home?.repository ? ['branch', ...spec.stages] : spec.stages,
    },
    progress: {
      ...progress,
      // The plan's default agent may have permissions that the agent which adds the task lacks.
      assignedTo: by || task.assignedTo || task.agent ? null : progress.assignedTo,
      needsAgent: !by && progress.needsAgent,
      starts: task.command || task.prompt ? 'by-itself' : 'when-taken',
      round: by ? by.round + 1 : 0,
    },
  };
}
