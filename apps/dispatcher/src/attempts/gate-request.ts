import { headOf, LIMITS, type TaskGate } from '@muster/contracts';
import type { PlanRecord } from '../plans/plan-record';
import { settingsOf, type TaskRecord } from '../tasks/task-record';
import type { Effect } from './progress';
import { labelsOf } from './run-request';

function shownFor(
  gate: TaskGate['operation'],
  plan: PlanRecord,
  task: TaskRecord,
): Pick<TaskGate, 'summary' | 'parameters'> {
  const { spec, progress, outline } = task;
  const subject = `"${headOf(outline.title, 120)}"`;
  const latest = progress.decisions?.at(-1);
  switch (gate) {
    case 'start_task': {
      const chain =
        progress.round > LIMITS.rounds
          ? `, after ${progress.round} rounds of agents setting agents to work`
          : '';
      return {
        summary: `Start ${subject}${chain}`,
        parameters: { command: spec.command, prompt: spec.prompt, ...spec.brief, verify: spec.verify },
      };
    }
    case 'merge_task': {
      const { summary, commit, baseCommit, filesCreated, filesModified, filesDeleted } =
        progress.result ?? {};
      const branch = settingsOf(plan, task).repository?.branch;
      const review = latest?.kind === 'review' && { acceptance: spec.acceptance, review: latest.reason };
      return {
        summary: commit ? `Merge ${subject} (${commit.slice(0, 8)}) into ${branch}` : `Accept ${subject}`,
        parameters: {
          commit,
          baseCommit,
          branch,
          filesCreated,
          filesModified,
          filesDeleted,
          summary,
          ...review,
        },
      };
    }
    case 'continue_task': {
      const { message, output } = progress.feedback?.failure ?? {};
      const triage = latest?.kind === 'failure' ? undefined : latest?.reason;
      return {
        summary: `Try ${subject} again? It failed on attempt ${progress.attempts}`,
        parameters: { failure: message, output: output || undefined, triage },
      };
    }
  }
}

/** What a person is shown, and so what their approval covers. */
export function gateRequestFor(
  { approvalId, gate }: Extract<Effect, { type: 'ask-approval' }>,
  plan: PlanRecord,
  task: TaskRecord,
): TaskGate {
  return {
    id: approvalId,
    projectId: plan.projectId,
    labels: labelsOf(plan, task),
    agentId: task.progress.assignedTo ?? undefined,
    operation: gate,
    urgency: task.outline.urgency,
    ...shownFor(gate, plan, task),
  };
}
