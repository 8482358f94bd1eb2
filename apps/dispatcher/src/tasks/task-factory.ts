import {
  DEFAULT_RETRIES,
  type Failure,
  mergeDemands,
  type PlanCheckpoint,
  type PlanTask,
  PRIORITIES,
  type Stage,
  type TaskKind,
} from '@muster/contracts';
import { taskTitle } from '@muster/plans';
import { randomUUID } from 'node:crypto';
import { initialProgress } from '../attempts/progress';
import { repairPrompt } from '../attempts/prompts';
import type { PlanRecord } from '../plans/plan-record';
import type { TaskRecord, TaskSpec } from './task-record';

function recordOf(plan: PlanRecord, kind: TaskKind, task: PlanTask, own: Partial<TaskSpec>): TaskRecord {
  const { defaults } = plan.settings;
  const now = new Date().toISOString();
  return {
    id: randomUUID(),
    projectId: plan.projectId,
    planId: plan.id,
    key: task.id,
    kind,
    outline: {
      title: taskTitle(task),
      dependsOn: [...new Set(task.dependsOn)],
      parent: task.parent ?? null,
      priority: task.priority ?? PRIORITIES.normal,
      agent: task.prompt ? (task.agent ?? defaults.agent ?? null) : null,
    },
    spec: {
      stages: [],
      retries: 0,
      repairs: 0,
      verify: [],
      demands: mergeDemands(task.demands, { tags: task.tags ?? defaults.tags }),
      env: { ...defaults.env, ...task.env },
      ...own,
    },
    unmet: 0,
    progress: initialProgress(task.done ? now : null),
    version: 1,
    createdAt: now,
  };
}

export function workTask(plan: PlanRecord, task: PlanTask, kind: TaskKind = 'task'): TaskRecord {
  const { defaults, repository } = plan.settings;
  const { command, prompt } = task;
  const timeoutSeconds = task.timeout ?? defaults.timeout;
  if (!command && !prompt) {
    // A parent with no work of its own. Its children have run the default checks.
    const verify = task.verify ?? [];
    return recordOf(plan, kind, task, {
      verify,
      timeoutSeconds,
      stages: verify.length > 0 ? ['verify'] : [],
    });
  }
  const verify = task.verify ?? defaults.verify ?? [];
  const stages: Stage[] = ['execute'];
  if (verify.length > 0) stages.push('verify');
  if (repository) stages.push('merge');
  const retries = task.retries ?? defaults.retries ?? DEFAULT_RETRIES[prompt ? 'prompt' : 'command'];
  return recordOf(plan, kind, task, { command, prompt, verify, stages, retries, timeoutSeconds });
}

/** With no checks it only holds back the tasks behind it. It is urgent because they all wait for it. */
export function checkpointTask(
  plan: PlanRecord,
  { id, title, after }: PlanCheckpoint,
  {
    verify,
    timeoutSeconds,
    repairs,
    done,
  }: Pick<TaskSpec, 'verify' | 'timeoutSeconds' | 'repairs'> & { done: boolean },
): TaskRecord {
  const task = { id, title: title ?? id, dependsOn: after, priority: PRIORITIES.urgent, done };
  return recordOf(plan, 'checkpoint', task, {
    verify,
    timeoutSeconds,
    stages: verify.length > 0 ? ['verify'] : [],
    repairs: plan.settings.repairer ? repairs : 0,
  });
}

export function branchTask(plan: PlanRecord, branch: string): TaskRecord {
  const task = { id: 'muster:branch', title: `Make the branch ${branch}` };
  return recordOf(plan, 'branch', task, { stages: ['branch'] });
}

export function repairTask(plan: PlanRecord, checkpoint: TaskRecord, failure: Failure): TaskRecord {
  const { repairer = {} } = plan.settings;
  const work =
    'command' in repairer ? repairer : { ...repairer, prompt: repairPrompt(checkpoint.spec.verify, failure) };
  const task = {
    id: `muster:repair:${checkpoint.key.replace(/^muster:/, '')}:${checkpoint.progress.attempts}`,
    title: `Repair: ${checkpoint.outline.title}`,
    priority: PRIORITIES.urgent,
    ...work,
  };
  return workTask(plan, task, 'repair');
}
