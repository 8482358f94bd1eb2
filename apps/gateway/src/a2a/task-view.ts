import { Artifact, Message, Role, type Task, TaskState, type TaskStatus } from '@a2a-js/sdk';
import type { Run, RunStatus } from '@muster/contracts';
import type { TaskRecord } from './a2a-tasks.repository';

const STATES: Record<RunStatus, TaskState> = {
  pending: TaskState.TASK_STATE_SUBMITTED,
  claimed: TaskState.TASK_STATE_SUBMITTED,
  running: TaskState.TASK_STATE_WORKING,
  // What it waits for, such as an approval, is not the caller's to give.
  waiting: TaskState.TASK_STATE_WORKING,
  completed: TaskState.TASK_STATE_COMPLETED,
  failed: TaskState.TASK_STATE_FAILED,
  // This run is over. A message in its context goes on from it, as a new task.
  paused: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

export interface Answer {
  text: string;
  mediaType: string | undefined;
}

function messageIn({ runId, contextId }: TaskRecord, role: Role, messageId: string, text: string): Message {
  return Message.fromJSON({ messageId, contextId, taskId: runId, role, parts: [{ text }] });
}

export function artifactOf(answer: Answer): Artifact {
  return Artifact.fromJSON({ artifactId: 'answer', name: 'answer', parts: [answer] });
}

export function statusOf(record: TaskRecord, run: Run): TaskStatus {
  const reason = run.failure?.message ?? run.waitingFor;
  return {
    state: STATES[run.status],
    message: reason ? messageIn(record, Role.ROLE_AGENT, `${run.id}-${run.status}`, reason) : undefined,
    timestamp: run.finishedAt ?? run.startedAt ?? run.createdAt,
  };
}

export function taskOf(record: TaskRecord, run: Run, answer?: Answer, historyLength?: number): Task {
  return {
    id: run.id,
    contextId: record.contextId,
    status: statusOf(record, run),
    artifacts: answer ? [artifactOf(answer)] : [],
    history: historyLength === 0 ? [] : [messageIn(record, Role.ROLE_USER, record.messageId, record.prompt)],
    metadata: undefined,
  };
}
