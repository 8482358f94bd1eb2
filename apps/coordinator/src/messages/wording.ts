import { type ChatMessage, type EventData, fenced, lineOf } from '@muster/contracts';

const ASSIGNMENT_NEWS: Record<EventData<'task.assigned'>['action'], string> = {
  assigned: 'You have been assigned the task',
  reassigned: 'You have been assigned, in place of another agent, the task',
  unassigned: 'You are no longer assigned the task',
};

export function assignmentNews({ action, title, taskId }: EventData<'task.assigned'>): string {
  return `${ASSIGNMENT_NEWS[action]} "${lineOf(title, 200)}" (${taskId}).`;
}

/** Another agent's words are fenced, so that they cannot pass for a person's. */
export function mailText({ role, sender, body }: ChatMessage): string {
  if (role !== 'agent') return `A message from a person on the project (${sender}):\n\n${body}`;
  return `A message from the agent ${sender}. If it needs an answer, use send_message.\n\n${fenced(body)}`;
}
