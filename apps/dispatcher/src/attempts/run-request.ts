import {
  isLocalRepository,
  mergeDemands,
  type RunLabels,
  type RunRequest,
  savedWorkPrefix,
  type Work,
  type Workspace,
} from '@muster/contracts';
import { isPool, type PlanRecord } from '../plans/plan-record';
import { defaultKeyOf, settingsOf, type TaskRecord } from '../tasks/task-record';
import type { Effect, JudgedStage, RunStage } from './progress';
import { workStageOf } from './steps';
import type { DependencyResult } from './ancestors';
import { composePrompt, failureText, resumePrompt, type Statement } from './prompts';

type WorkStage = Exclude<RunStage, JudgedStage>;

export function workspaceKey(taskId: string, attempt: number): string {
  return `${taskId}-${attempt}`;
}

export function workspaceOf(plan: PlanRecord, task: TaskRecord): Workspace | undefined {
  const settings = settingsOf(plan, task);
  if (!settings.repository) return undefined;
  const { url, branch, setup, copy } = settings.repository;
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const title = oneLine(task.outline.title);
  const hasOwnKey = task.kind === 'task' && title !== task.key && task.key !== defaultKeyOf(task.id);
  const subject = hasOwnKey ? `${task.key}: ${title}` : title;
  const planTrailer = isPool(plan) ? '' : `\nMuster-Plan: ${oneLine(plan.name)} (${plan.id})`;
  return {
    key: workspaceKey(task.id, task.progress.attempts),
    url,
    branch,
    setup,
    copy,
    refPrefix: savedWorkPrefix(plan.id, task.id),
    commitMessage: `${subject}\n\nMuster-Task: ${task.key}${planTrailer}`,
  };
}

/** What a task asks for, as its agent and its judges are told. */
export function statementOf({ id, spec, outline, progress }: TaskRecord): Statement {
  return {
    prompt: spec.prompt,
    brief: spec.brief && { ...spec.brief, id, title: outline.title },
    checks: spec.verify,
    acceptance: spec.acceptance,
    agreed: progress.discussion?.agreed,
    revisions: progress.revisions,
  };
}

function workOf(
  stage: WorkStage,
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): Work {
  const { spec, progress } = task;
  const { repository } = settingsOf(plan, task);
  const commit = task.kind === 'checkpoint' ? undefined : progress.result?.commit;
  switch (stage) {
    case 'branch':
      return { kind: 'branch', base: repository?.base };
    case 'verify':
      return { kind: 'verify', commands: spec.verify, commit };
    case 'merge':
      return { kind: 'merge', commands: spec.verify, commit: commit as string };
    case 'execute': {
      if (spec.command !== undefined)
        return { kind: 'command', command: spec.command, agentId: progress.assignedTo ?? undefined };
      const prompt = composePrompt({
        ...statementOf(task),
        dependencies,
        feedback: progress.feedback,
        hasRepository: repository !== undefined,
      });
      return { kind: 'prompt', prompt, agentId: progress.assignedTo ?? undefined };
    }
  }
}

export function labelsOf(plan: PlanRecord, { id, key, progress }: TaskRecord): RunLabels {
  return { planId: isPool(plan) ? undefined : plan.id, taskId: id, taskKey: key, attempt: progress.attempts };
}

/** What every run of a task has. */
export function commonToRuns(plan: PlanRecord, task: TaskRecord): Omit<RunRequest, 'id' | 'work'> {
  const { spec, progress, outline } = task;
  const { repository, origin } = settingsOf(plan, task);
  // Without a repository the work lies in one folder of one machine, and its checks must go there.
  const place = repository ? undefined : progress.workedAt?.place;
  const repositoryHost = repository && isLocalRepository(repository.url) ? origin?.hostname : undefined;
  return {
    projectId: plan.projectId,
    priority: outline.priority,
    urgency: outline.urgency,
    round: progress.round,
    demands: mergeDemands(spec.demands, { hostname: place?.hostname ?? repositoryHost }),
    labels: labelsOf(plan, task),
    origin: origin && { hostname: origin.hostname, directory: origin.directory },
    directory: place?.directory,
  };
}

export function payersOf(
  { settings }: PlanRecord,
  { spec }: TaskRecord,
): Pick<RunRequest, 'budget' | 'payerPlanId' | 'planBudget'> {
  return { budget: spec.budget, payerPlanId: spec.payerPlanId, planBudget: settings.budget };
}

/** What to ask of the coordinator for a stage of an attempt that no judge carries out. */
export function runRequestFor(
  { runId, follows }: Extract<Effect, { type: 'start-run' }>,
  stage: WorkStage,
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): RunRequest {
  const { spec, progress } = task;
  const { checks = [] } = settingsOf(plan, task);
  const common = commonToRuns(plan, task);
  const feedback = stage === 'execute' ? progress.feedback : null;
  const kept = feedback?.keepsWork ? feedback : undefined;
  const paused = kept?.paused?.agentId === progress.assignedTo ? kept.paused : undefined;
  const work = workOf(stage, plan, task, dependencies);
  const workspace = workspaceOf(plan, task);
  const isPastWork = spec.stages.indexOf(stage) > spec.stages.indexOf(workStageOf(spec));

  return {
    ...common,
    id: runId,
    work,
    ...(work.kind === 'prompt' && {
      ...payersOf(plan, task),
      title: task.outline.title,
      resumes: kept && paused && { runId: paused.runId, prompt: resumePrompt(kept) },
      allowedCommands: [
        ...new Set([...spec.verify.filter((check) => !spec.agentsChecks?.includes(check)), ...checks]),
      ],
    }),
    demands: mergeDemands(progress.workedAt?.demands, common.demands),
    env: feedback ? { ...spec.env, MUSTER_LAST_FAILURE: failureText(feedback.failure) } : spec.env,
    timeoutSeconds: spec.timeoutSeconds,
    workspace: workspace && kept?.commit ? { ...workspace, startFrom: kept.commit, amends: true } : workspace,
    continues: isPastWork || progress.turn === 'held',
    follows,
    keepsSlot: stage === 'execute' && spec.stages.includes('verify'),
  };
}
