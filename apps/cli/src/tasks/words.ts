import { STAGE_DOINGS, type Task } from '@muster/contracts';
import { oneLine, print, printJson, say } from '../support/output';

/** What a task waits for, or how it ended. */
export function noteOn({ status, error, waitingFor, claimedBy, stage, dependsOn }: Task): string {
  if (status === 'failed') return oneLine(error ?? '');
  if (status === 'claimed') return oneLine(`by ${claimedBy}`);
  if (waitingFor) return oneLine(status === 'blocked' ? waitingFor : `Waits for: ${waitingFor}`);
  if (status === 'blocked')
    return dependsOn.length > 0 ? oneLine(`after ${dependsOn.slice(0, 8).join(', ')}`) : '';
  if (status === 'available' && stage) return 'It is queued for a runner.';
  return stage && stage !== 'execute' ? STAGE_DOINGS[stage] : '';
}

export function standingOf(task: Task): string {
  const owner = task.assignee ? `, assigned to ${task.assignee}` : '';
  const note = noteOn(task);
  const joined = /^[a-z]/.test(note) && task.status !== 'failed' ? `, ${note}.` : `. ${note}`;
  return `The task "${oneLine(task.key)}" is ${task.status}${owner}${joined}`.trim();
}

/** How every command that changes a task ends. */
export function report(task: Task, json: boolean | undefined, isStackTemporary: boolean): void {
  if (json) printJson(task);
  else print(standingOf(task));
  if (isStackTemporary && task.stage) say('Muster is not running. The task goes on after "muster up".');
}
