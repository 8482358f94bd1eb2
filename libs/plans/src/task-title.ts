import { LIMITS, type PlanTask } from '@muster/contracts';
import { oneLine } from './wording';

const DERIVED_TITLE_LENGTH = 72;

/** The task's title, or else the first line of its prompt or command, or else its id. */
export function taskTitle(task: Pick<PlanTask, 'id' | 'title' | 'prompt' | 'command'>): string {
  if (task.title) return oneLine(task.title, LIMITS.title) || task.id;
  const firstLine = /\S.*/.exec(task.prompt ?? task.command ?? '')?.[0] ?? '';
  return oneLine(firstLine.replace(/^#+\s/, ''), DERIVED_TITLE_LENGTH) || task.id;
}
