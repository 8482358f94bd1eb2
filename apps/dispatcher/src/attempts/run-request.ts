import {
  isLocalRepository,
  mergeDemands,
  type RunLabels,
  type RunRequest,
  savedWorkPrefix,
  type TaskGate,
  headOf,
  LIMITS,
  type Work,
  type Workspace,
} from '@muster/contracts';
import { isPool, type PlanRecord } from '../plans/plan-record';
import { defaultKeyOf, settingsOf, type TaskRecord } from '../tasks/task-record';
import type { Effect, RunStage } from './progress';
import { workStageOf } from './steps';
import { composePrompt, type DependencyResult, failureText } from './prompts';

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

function workOf(stage: RunStage, plan: PlanRecord, task: TaskRecord, dependencies: DependencyResult[]): Work {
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
      if (spec.command !== undefined) return { kind: 'command', command: spec.command };
      const brief = spec.brief && { ...spec.brief, id: task.id, title: task.outline.title };
      const parts = {
        prompt: spec.prompt,
        brief,
        checks: spec.verify,
        dependencies,
        feedback: progress.feedback,
      };
      const prompt = composePrompt({ ...parts, hasRepository: repository !== undefined });
      return { kind: 'prompt', prompt, agentId: progress.assignedTo ?? undefined };
    }
  }
}

function labelsOf(plan: PlanRecord, { id, key, progress }: TaskRecord): RunLabels {
  return { planId: isPool(plan) ? undefined : plan.id, taskId: id, taskKey: key, attempt: progress.attempts };
}

/** What a person is shown, and so what their approval covers. */
export function gateRequestFor(
  { approvalId, gate }: Extract<Effect, { type: 'ask-approval' }>,
  plan: PlanRecord,
  task: TaskRecord,
): TaskGate {
  const { spec, progress, outline } = task;
  const { summary, commit, baseCommit, filesCreated, filesModified, filesDeleted } = progress.result ?? {};
  const branch = settingsOf(plan, task).repository?.branch;
  const subject = `"${headOf(outline.title, 120)}"`;
  const chain =
    progress.round > LIMITS.rounds ? `, after ${progress.round} rounds of agents setting agents to work` : '';
  const shown =
    gate === 'start_task'
      ? {
          summary: `Start ${subject}${chain}`,
          parameters: { command: spec.command, prompt: spec.prompt, ...spec.brief, verify: spec.verify },
        }
      : {
          summary: commit ? `Merge ${subject} (${commit.slice(0, 8)}) into ${branch}` : `Accept ${subject}`,
          parameters: { commit, baseCommit, branch, filesCreated, filesModified, filesDeleted, summary },
        };
  return {
    id: approvalId,
    projectId: plan.projectId,
    labels: labelsOf(plan, task),
    agentId: progress.assignedTo ?? undefined,
    operation: gate,
    urgency: outline.urgency,
    ...shown,
  };
}

/** What to ask of the coordinator for one stage of an attempt. */
export function runRequestFor(
  { runId, stage, follows }: Extract<Effect, { type: 'start-run' }>,
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): RunRequest {
  const { spec, progress } = task;
  const { repository, origin, checks = [] } = settingsOf(plan, task);
  // Without a repository the work lies in one folder of one machine, and its checks must go there.
  const place = repository ? undefined : progress.workedAt?.place;
  const repositoryHost = repository && isLocalRepository(repository.url) ? origin?.hostname : undefined;
  const feedback = stage === 'execute' ? progress.feedback : null;
  const work = workOf(stage, plan, task, dependencies);
  const isPastWork = spec.stages.indexOf(stage) > spec.stages.indexOf(workStageOf(spec));

  return {
    id: runId,
    projectId: plan.projectId,
    work,
    ...(work.kind === 'prompt' && {
      title: task.outline.title,
      budget: spec.budget,
      payerPlanId: spec.payerPlanId,
      planBudget: plan.settings.budget,
      allowedCommands: [
        ...new Set([...spec.verify.filter((check) => !spec.agentsChecks?.includes(check)), ...checks]),
      ],
    }),
    priority: task.outline.priority,
    urgency: task.outline.urgency,
    round: progress.round,
    demands: mergeDemands(progress.workedAt?.demands, spec.demands, {
      hostname: place?.hostname ?? repositoryHost,
    }),
    env: feedback ? { ...spec.env, MUSTER_LAST_FAILURE: failureText(feedback.failure) } : spec.env,
    timeoutSeconds: spec.timeoutSeconds,
    labels: labelsOf(plan, task),
    origin: origin && { hostname: origin.hostname, directory: origin.directory },
    directory: place?.directory,
    workspace: workspaceOf(plan, task),
    continues: isPastWork || progress.turn === 'held',
    follows,
    keepsSlot: stage === 'execute' && spec.stages.includes('verify'),
  };
}
