import {
  AUTO_AGENT,
  DEFAULT_RETRIES,
  DEFAULT_REVIEWS,
  type Failure,
  HUMAN,
  mergeDemands,
  type PlanCheckpoint,
  type PlanTask,
  PRIORITIES,
  type TaskKind,
} from '@muster/contracts';
import { taskTitle } from '@muster/plans';
import { currentTrace } from '@muster/tracing';
import { randomUUID } from 'node:crypto';
import { initialProgress, type Progress, type RunStage } from '../attempts/progress';
import { repairPrompt } from '../attempts/prompts';
import type { PlanRecord } from '../plans/plan-record';
import type { TaskRecord, TaskSpec } from './task-record';

export const BRANCH_TASK = 'muster:branch';

/** A task that says what it needs, or who discusses it, does not take the plan's default agent. */
function staffOf(
  task: PlanTask,
  defaultAgent: string | undefined,
): Pick<Progress, 'assignedTo' | 'needsAgent'> {
  const implied = (task.scope ?? task.capabilities) ? AUTO_AGENT : defaultAgent;
  const agent = task.agent ?? (task.discuss ? undefined : implied);
  return agent === AUTO_AGENT ? { assignedTo: null, needsAgent: true } : { assignedTo: agent ?? null };
}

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
      parentTaskId: null,
      priority: task.priority ?? PRIORITIES.normal,
      urgency: task.urgency ?? 'normal',
      createdBy: HUMAN,
    },
    spec: {
      stages: [],
      retries: 0,
      repairs: 0,
      verify: [],
      demands: mergeDemands(task.demands, { tags: task.tags ?? defaults.tags }),
      env: { ...defaults.env, ...task.env },
      trace: currentTrace(),
      ...own,
    },
    unmet: 0,
    progress: {
      ...initialProgress(task.done ? now : null),
      ...(task.prompt && staffOf(task, defaults.agent)),
    },
    version: 1,
    createdAt: now,
  };
}

/** A task that a command, an agent or a claimant carries out. */
export function executedTask(plan: PlanRecord, task: PlanTask, kind: TaskKind = 'task'): TaskRecord {
  const { defaults, repository } = plan.settings;
  const { command, prompt } = task;
  const verify = task.verify ?? defaults.verify ?? [];
  // A plan's criteria are for what its agents were asked to make.
  const acceptance = task.acceptance ?? (command || kind === 'repair' ? [] : (defaults.acceptance ?? []));
  const stages: RunStage[] = ['execute'];
  if (verify.length > 0) stages.push('verify');
  if (repository) stages.push('merge');
  return recordOf(plan, kind, task, {
    command,
    prompt,
    verify,
    stages,
    retries: task.retries ?? defaults.retries ?? DEFAULT_RETRIES[command ? 'command' : 'prompt'],
    timeoutSeconds: task.timeout ?? defaults.timeout,
    budget: task.budget ?? defaults.budget,
    approval: task.approval ?? defaults.approval,
    triage: task.triage ?? defaults.triage,
    discuss: task.discuss,
    ...(acceptance.length > 0 && {
      acceptance,
      reviews: task.reviews ?? defaults.reviews ?? DEFAULT_REVIEWS,
    }),
    ...(!command && { staffing: { scope: task.scope, capabilities: task.capabilities } }),
  });
}

export function workTask(plan: PlanRecord, task: PlanTask): TaskRecord {
  if (task.command || task.prompt) return executedTask(plan, task);
  // A parent with no work of its own. Its children have met the default checks and approvals.
  const verify = task.verify ?? [];
  return recordOf(plan, 'task', task, {
    verify,
    timeoutSeconds: task.timeout ?? plan.settings.defaults.timeout,
    stages: verify.length > 0 ? ['verify'] : [],
    approval: task.approval,
  });
}

/** With no checks it only holds back the tasks behind it. It is urgent because they all wait for it. */
export function checkpointTask(
  plan: PlanRecord,
  { id, title, after, before }: PlanCheckpoint,
  {
    verify,
    timeoutSeconds,
    repairs,
    done,
  }: Pick<TaskSpec, 'verify' | 'timeoutSeconds' | 'repairs'> & { done: boolean },
): TaskRecord {
  const task = { id, title: title ?? id, dependsOn: after, priority: PRIORITIES.urgent, done };
  const record = recordOf(plan, 'checkpoint', task, {
    verify,
    timeoutSeconds,
    stages: verify.length > 0 ? ['verify'] : [],
    repairs: plan.settings.repairer ? repairs : 0,
  });
  return before ? { ...record, outline: { ...record.outline, holdsBack: before } } : record;
}

export function branchTask(plan: PlanRecord, branch: string): TaskRecord {
  const task = { id: BRANCH_TASK, title: `Make the branch ${branch}` };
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
  const repair = executedTask(plan, task, 'repair');
  return { ...repair, spec: { ...repair.spec, trace: checkpoint.spec.trace } };
}
