import {
  checkAgainst,
  type FieldFault,
  formatPath,
  type PlannerAnswer,
  plannerAnswerSchema,
} from '@muster/contracts';
import { checkPlan } from '@muster/plans';

const INVISIBLE = /[^\P{Cc}\n\t]|\p{Cf}/u;

/** A person reads these commands before they run, and must be able to see all of each. */
function commandFaults({ setup, verify, tasks }: PlannerAnswer): FieldFault[] {
  const lists = [
    { path: ['setup'], commands: setup },
    { path: ['verify'], commands: verify },
    ...tasks.map((task, index) => ({ path: ['tasks', index, 'verify'], commands: task.verify })),
  ];
  return lists
    .filter(({ commands }) => commands?.some((command) => INVISIBLE.test(command)))
    .map(({ path }) => ({ path, message: 'A command must not hold control or invisible characters.' }));
}

function faultsOf(answer: unknown): FieldFault[] {
  const read = checkAgainst(plannerAnswerSchema(), answer);
  if (!read.ok) return read.faults;
  const checked = checkPlan({ tasks: read.value.tasks });
  return [...(checked.ok ? [] : checked.faults), ...commandFaults(read.value)];
}

/** What is wrong with a planner's answer that fits its schema. */
export function checkDraft(answer: unknown): string[] {
  return faultsOf(answer).map(({ path, message }) => [formatPath(path), message].filter(Boolean).join(': '));
}
