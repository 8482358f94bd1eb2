import {
  type DiscussionOrder,
  headOf,
  type Question,
  questionFor,
  reviewSchema,
  type RunRequest,
  selectionSchema,
  triageAmong,
  type Workspace,
} from '@muster/contracts';
import type { PlanRecord } from '../plans/plan-record';
import { settingsOf, type TaskRecord } from '../tasks/task-record';
import { ancestorsSection, type DependencyResult } from './ancestors';
import { triageActionsFor } from './failure-policy';
import { reviewPrompt, selectionPrompt, triagePrompt } from './judge-prompts';
import type { JudgedStage } from './progress';
import { statementSections } from './prompts';
import { commonToRuns, payersOf, statementOf, workspaceOf } from './run-request';
import { hasChanges } from './steps';

const TITLES: Record<JudgedStage, string> = { select: 'Choose an agent', review: 'Review', triage: 'Triage' };

/** A worktree of its own for a run that only reads: at `commit`, or else where the task's work would start. */
function readingWorkspace(
  plan: PlanRecord,
  task: TaskRecord,
  id: string,
  commit?: string,
): Workspace | undefined {
  const workspace = workspaceOf(plan, task);
  // A pool's branch is made by an attempt, and there may have been none.
  const mayLackBranch = task.spec.stages.includes('branch') && task.progress.attempts === 0;
  return (
    workspace && {
      ...workspace,
      key: id,
      setup: [],
      copy: [],
      refPrefix: `${workspace.refPrefix}/agents/${id}`,
      startFrom: commit,
      offBranch: mayLackBranch ? { base: settingsOf(plan, task).repository?.base } : undefined,
      isLastStage: true,
    }
  );
}

function ask(stage: JudgedStage, task: TaskRecord): { prompt: string; question: Question; commit?: string } {
  const { spec, progress } = task;
  const { assignedTo, failedAgents = [], used, result, feedback } = progress;
  // A command or a claimant has no model to lend, and no runner need have a coding agent.
  const hasModel = spec.command === undefined && (assignedTo !== null || progress.starts !== 'when-taken');
  const like = hasModel ? assignedTo : undefined;
  const staffing = { ...spec.staffing, passedOver: failedAgents };
  switch (stage) {
    case 'select':
      return {
        prompt: selectionPrompt(task),
        question: questionFor(selectionSchema, {
          judge: 'selector',
          staffing: { ...staffing, rulesOnly: used.repeats > 0 },
        }),
      };
    case 'review': {
      const { commit: to, baseCommit: from } = result ?? {};
      const diff = from && to && hasChanges(progress) ? { from, to } : undefined;
      return {
        prompt: reviewPrompt(task),
        question: questionFor(reviewSchema, { judge: 'evaluator', like, diff }),
        commit: diff?.to,
      };
    }
    case 'triage': {
      const actions = triageActionsFor(progress, spec);
      const others =
        assignedTo && actions.includes('reassign')
          ? { ...staffing, passedOver: [...failedAgents, assignedTo] }
          : undefined;
      return {
        prompt: triagePrompt(task, actions),
        question: questionFor(triageAmong(actions), { judge: 'triage', like, staffing: others }),
        commit: feedback?.commit,
      };
    }
  }
}

/** What to ask of the coordinator for a stage that a judge carries out. */
export function questionRequestFor(
  runId: string,
  stage: JudgedStage,
  plan: PlanRecord,
  task: TaskRecord,
): RunRequest {
  const { prompt, question, commit } = ask(stage, task);
  return {
    ...commonToRuns(plan, task),
    ...payersOf(plan, task),
    id: runId,
    title: `${TITLES[stage]}: ${headOf(task.outline.title, 100)}`,
    work: { kind: 'prompt', prompt, question },
    workspace: readingWorkspace(plan, task, runId, commit),
    continues: stage === 'review',
  };
}

export function discussionOrderFor(
  id: string,
  plan: PlanRecord,
  task: TaskRecord,
  dependencies: DependencyResult[],
): DiscussionOrder {
  const { projectId, ...common } = commonToRuns(plan, task);
  return {
    id,
    projectId,
    agents: [],
    ...task.spec.discuss,
    topic: `How should this task be done: ${task.outline.title}`,
    context: [...statementSections(statementOf(task)), ...ancestorsSection(dependencies)].join('\n\n'),
    run: { ...common, ...payersOf(plan, task), workspace: readingWorkspace(plan, task, id) },
  };
}
