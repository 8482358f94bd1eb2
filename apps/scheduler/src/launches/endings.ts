import { type FinalOutcome, headOf, LIMITS, type Plan } from '@muster/contracts';
import type { LaunchEnding } from './launch';

export function endingOfRun(outcome: FinalOutcome): LaunchEnding {
  const output = outcome.result?.summary ?? null;
  if (outcome.status === 'completed') return { status: 'success', output, error: null };
  if (outcome.status === 'cancelled') return { status: 'cancelled', output, error: 'It was cancelled.' };
  const { message, output: tail } = outcome.failure;
  return { status: 'failed', output, error: tail?.trim() ? `${message}\n${tail.trimEnd()}` : message };
}

export function endingOfPlan({
  status,
  tasks,
  steps,
  branch,
  completedCount,
  taskCount,
}: Plan): LaunchEnding {
  const count = `${completedCount} of ${taskCount} tasks completed${branch ? ` on ${branch}` : ''}.`;
  const output = (tasks.length === 1 && tasks[0]?.result?.summary) || count;
  if (status === 'completed') return { status: 'success', output, error: null };
  if (status === 'cancelled') return { status: 'cancelled', output, error: 'It was cancelled.' };
  const failures = [...tasks, ...steps]
    .filter((task) => task.status === 'failed')
    .map(({ key, error }) => `${key}: ${error}`);
  return { status: 'failed', output, error: headOf(failures.join('\n') || count, LIMITS.summary) };
}
