import type { Assignment } from '@muster/contracts';
import { createHash } from 'node:crypto';

/** Two checks with the same id give the same answer on the same tree. */
export function checkIdOf(command: string, run: Pick<Assignment, 'env' | 'labels' | 'runId'>): string {
  const { env = {}, labels, runId } = run;
  const variables = Object.entries(env).sort(([one], [other]) => (one < other ? -1 : 1));
  const owner = labels ? [labels.taskId, labels.attempt] : runId;
  const identity = [command, variables, command.includes('MUSTER_') ? owner : null];
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex');
}
