import {
  headOf,
  PRIORITIES,
  type Run,
  type RunResult,
  type RunStatus,
  tailOf,
  TASK_PRIORITIES,
  type TaskAssignment,
  type TaskDetail,
  type TaskStatus,
} from '@muster/contracts';

export const TEXT_SHOWN = 1000;
const BRIEF = /^Task type: (.+)\nParameters: (\{.*\})$/;

const STATUS_OF: Record<TaskStatus | RunStatus, TaskAssignment['status']> = {
  blocked: 'pending',
  available: 'pending',
  pending: 'pending',
  claimed: 'executing',
  'in-progress': 'executing',
  running: 'executing',
  waiting: 'executing',
  completed: 'completed',
  failed: 'failed',
  // A limit has ended it.
  paused: 'failed',
  cancelled: 'cancelled',
};

/** Tells an agent its task's type and parameters, in a form from which `readBrief` gets them back. */
export function writeBrief(type: string, parameters: object): string {
  const json = JSON.stringify(parameters).replace(/[\u2028\u2029]/g, ' ');
  return `Task type: ${type}\nParameters: ${json}`;
}

export function readBrief(text: string): Pick<TaskAssignment, 'task_type' | 'task_parameters'> | undefined {
  const [, type, json] = BRIEF.exec(text.trim().split('\n').slice(-2).join('\n')) ?? [];
  if (!type || !json) return undefined;
  try {
    const shorten = (_key: string, value: unknown): unknown =>
      typeof value === 'string' ? headOf(value, TEXT_SHOWN) : value;
    return { task_type: type, task_parameters: JSON.parse(json, shorten) as Record<string, unknown> };
  } catch {
    return undefined;
  }
}

type Progress = Omit<TaskAssignment, 'task_id' | 'agent_id' | 'task_type' | 'task_parameters'>;

function resultOf(runId: string | null, result: RunResult | null): TaskAssignment['result_data'] {
  if (!result) return null;
  const { summary, exitCode, commit } = result;
  return { run_id: runId, summary: tailOf(summary, TEXT_SHOWN), exit_code: exitCode, commit };
}

function progressOf(work: Run | TaskDetail, runId: string | null, endedAt: string | null): Progress {
  const status = STATUS_OF[work.status];
  return {
    priority: TASK_PRIORITIES.findLast((name) => PRIORITIES[name] <= work.priority) ?? 'low',
    status,
    created_at: work.createdAt,
    started_at: work.startedAt,
    completed_at: endedAt ?? (status === 'completed' ? (work.startedAt ?? work.createdAt) : null),
    result_data: resultOf(runId, work.result),
    error_message: status === 'failed' ? headOf(work.error ?? 'It failed.', TEXT_SHOWN) : null,
  };
}

export function assignmentOfTask(agentId: string, task: TaskDetail): TaskAssignment {
  const { title, key, planId, command, prompt } = task;
  const work = command
    ? { command: headOf(command, TEXT_SHOWN) }
    : { prompt: prompt && headOf(prompt, TEXT_SHOWN) };
  return {
    task_id: task.id,
    agent_id: agentId,
    ...(readBrief(task.description) ?? {
      task_type: command ? 'command' : 'prompt',
      task_parameters: { title, key, plan_id: planId, ...work },
    }),
    ...progressOf(task, task.runId, task.completedAt),
  };
}

/** For a run outside any task, or an attempt that another has followed. */
export function assignmentOfRun(agentId: string, run: Run): TaskAssignment {
  return {
    task_id: run.id,
    agent_id: agentId,
    task_type: run.kind,
    task_parameters: {
      title: run.title,
      ...(run.taskId && { attempt: run.attempt, attempt_of: run.taskId }),
    },
    ...progressOf(run, run.id, run.finishedAt),
  };
}
