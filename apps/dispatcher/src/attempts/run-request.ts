import {
  isLocalRepository,
  mergeDemands,
  type RunRequest,
  savedWorkPrefix,
  type Stage,
  type Work,
  type Workspace,
} from '@muster/contracts';
import type { PlanRecord } from '../plans/plan-record';
import type { TaskRecord } from '../tasks/task-record';
import type { Effect } from './progress';
import { composePrompt, type DependencyResult, failureText } from './prompts';

export function workspaceKey(taskId: string, attempt: number): string {
  return `${taskId}-${attempt}`;
}

function workspaceOf({ id, name, settings }: PlanRecord, task: TaskRecord): Workspace | undefined {
  if (!settings.repository) return undefined;
  const { url, branch, setup, copy } = settings.repository;
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const title = oneLine(task.outline.title);
  const subject = title === task.key || task.kind !== 'task' ? title : `${task.key}: ${title}`;
  return {
    key: workspaceKey(task.id, task.progress.attempts),
    url,
    branch,
    setup,
    copy,
    refPrefix: savedWorkPrefix(id, task.id),
    commitMessage: `${subject}\n\nMuster-Task: ${task.key}\nMuster-Plan: ${oneLine(name)} (${id})`,
  };
}

function workOf(stage: Stage, plan: PlanRecord, task: TaskRecord, dependencies: DependencyResult[]): Work {
  const { spec, progress } = task;
  const { repository } = plan.settings;
  const commit = task.kind === 'checkpoint' ? undefined : progress.result?.commit;
  switch (stage) {
    case 'branch':
      return { kind: 'branch', base: repository?.base };
    case 'verify':
      return { kind: 'verify', commands: spec.verify, commit };
    case 'merge':
      return { kind: 'merge', commands: spec.verify, commit: commit as string };
    case 'execute': {
      if (spec.prompt === undefined) return { kind: 'command', command: spec.command as string };
      const parts = { prompt: spec.prompt, checks: spec.verify, dependencies, feedback: progress.feedback };
      const prompt = composePrompt({ ...parts, hasRepository: repository !== undefined });
      return { kind: 'prompt', prompt, agentId: task.outline.agent ?? undefined };
    }
  }
}

/** What to ask of the coordinator for one stage of an attempt. */
export function runRequestFor(
  { runId, stage, follows }: Extract<Effect, { type: 'start-run' }>,
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): RunRequest {
  const { spec, progress } = task;
  const { repository, origin } = plan.settings;
  // Without a repository the work lies in one folder of one machine, and its checks must go there.
  const place = repository ? undefined : progress.workedAt?.place;
  const repositoryHost = repository && isLocalRepository(repository.url) ? origin?.hostname : undefined;
  const feedback = stage === 'execute' ? progress.feedback : null;

  return {
    id: runId,
    projectId: plan.projectId,
    work: workOf(stage, plan, task, dependencies),
    priority: task.outline.priority,
    demands: mergeDemands(progress.workedAt?.demands, spec.demands, {
      hostname: place?.hostname ?? repositoryHost,
    }),
    env: feedback ? { ...spec.env, MUSTER_LAST_FAILURE: failureText(feedback.failure) } : spec.env,
    timeoutSeconds: spec.timeoutSeconds,
    labels: { planId: plan.id, taskId: task.id, taskKey: task.key, attempt: progress.attempts },
    origin: origin && { hostname: origin.hostname, directory: origin.directory },
    directory: place?.directory,
    workspace: workspaceOf(plan, task),
    continues: stage !== spec.stages[0] || progress.turn === 'held',
    follows,
    keepsSlot: stage === 'execute' && spec.stages.includes('verify'),
  };
}
