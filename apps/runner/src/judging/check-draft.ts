import {
  AUTO_AGENT,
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

function discussionFaults({ tasks }: PlannerAnswer): FieldFault[] {
  return tasks.flatMap(({ discuss = [] }, index) => {
    const isValid = discuss.length !== 1 && new Set([...discuss, AUTO_AGENT]).size === discuss.length + 1;
    const message = `Name two or more different agents, and not "${AUTO_AGENT}", or leave it out.`;
    return isValid ? [] : { path: ['tasks', index, 'discuss'], message };
  });
}

function faultsOf(answer: unknown): FieldFault[] {
  const read = checkAgainst(plannerAnswerSchema(), answer);
  if (!read.ok) return read.faults;
  const checked = checkPlan({ tasks: read.value.tasks.map(({ discuss: _, ...task }) => task) });
  return [
    ...(checked.ok ? [] : checked.faults),
    ...commandFaults(read.value),
    ...discussionFaults(read.value),
  ];
}

/** What is wrong with a planner's answer that fits its schema. */
export function checkDraft(answer: unknown): string[] {
  return faultsOf(answer).map(({ path, message }) => [formatPath(path), message].filter(Boolean).join(': '));
}
