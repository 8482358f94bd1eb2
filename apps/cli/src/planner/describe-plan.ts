import type { PlanFile, PlanTask } from '@muster/contracts';
import { drawPlan } from '@muster/plans';
import { plain } from '../support/output';
import { describeBudget } from './budget';

const LABEL_WIDTH = 13;

/** Spells out what a terminal would hide or obey. Dropping it would show another command than the one that runs. */
function visible(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);
}

function rows(label: string, values: (string | undefined)[] = []): string[] {
  const lines = values.flatMap((value) => (value === undefined ? [] : visible(value).trimEnd().split('\n')));
  return lines.map((line, index) => `  ${index === 0 ? label : ''}`.padEnd(LABEL_WIDTH) + line);
}

function commandRows(label: string, commands: (string | undefined)[] = []): string[] {
  return rows(
    label,
    commands.map((command) => command && `$ ${command.replaceAll('\n', '\n> ')}`),
  );
}

function describeTask(task: PlanTask, { defaults }: PlanFile): string[] {
  const checks = task.verify ?? defaults?.verify ?? [];
  return [
    '',
    visible([task.id, task.title].filter(Boolean).join(': ')),
    ...rows('Agent', [task.prompt && (task.agent ?? defaults?.agent)]),
    ...rows('Discuss', [task.discuss?.agents.join(', ')]),
    ...rows('Prompt', [task.prompt]),
    ...commandRows('Command', [task.command]),
    ...(checks.length > 0 ? commandRows('Checks', checks) : rows('Checks', ['none'])),
    ...rows('Accept if', task.acceptance ?? defaults?.acceptance),
  ];
}

/** All that a person agrees to by accepting a plan. No command is ever shortened. */
export function describePlan(plan: PlanFile, notes: string | null, width: number): string[] {
  return [
    ...drawPlan(plan, { width }).map(plain),
    ...plan.tasks.flatMap((task) => describeTask(task, plan)),
    '',
    'The whole plan',
    ...rows('Repository', [plan.repo]),
    ...commandRows('Set-up', plan.setup),
    ...commandRows('At the end', plan.verify),
    ...commandRows('Repair', [plan.repair?.command]),
    ...rows('Budget', [describeBudget(plan.budget)]),
    ...rows('Notes', [notes ?? undefined]),
  ];
}
