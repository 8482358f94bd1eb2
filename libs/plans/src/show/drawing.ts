import type { PlanFile } from '@muster/contracts';
import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import { criticalPath, longestChains } from '../graph/critical-path';
import { planGraph } from '../graph/plan-graph';
import { taskTitle } from '../task-title';
import { listed, oneLine } from '../wording';

const MIN_WIDTH = 40;
const MAX_KEY_COLUMN = 24;
/** Measuring is slow, and such text needs none. */
const ONE_COLUMN_EACH = /^[ -~←→●…]*$/;

interface Row {
  key: string;
  title: string;
  mark: string;
  waitsFor: string[];
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function widthOf(text: string): number {
  return ONE_COLUMN_EACH.test(text) ? text.length : stringWidth(text);
}

function fit(text: string, width: number): string {
  if (!ONE_COLUMN_EACH.test(text)) return truncate(text, width);
  return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
}

function wrapped(words: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(fit(lines.length > 0 ? `  ${word}` : word, width));
  }
  return lines;
}

/** The unfinished work by step. A checkpoint closes the step of the last task that it waits for. */
function stepsOf(plan: PlanFile, critical: ReadonlySet<string>): Row[][] {
  const chains = longestChains(plan);
  const titles = new Map([
    ...plan.tasks.filter(({ done }) => !done).map((task) => [task.id, taskTitle(task)] as const),
    ...(plan.checkpoints ?? []).map(({ id, title = 'Checkpoint' }) => [id, oneLine(title, 500)] as const),
  ]);
  const steps: Row[][] = [];
  for (const { key, kind, waitsFor } of planGraph(plan)) {
    const title = titles.get(key);
    if (title === undefined) continue;
    const taskMark = critical.has(key) ? '●' : '○';
    const row = {
      key,
      title,
      mark: kind === 'task' ? taskMark : '◆',
      waitsFor: waitsFor.filter((other) => titles.has(other)),
    };
    (steps[Math.max(0, (chains.get(key)?.length ?? 0) - 1)] ??= []).push(row);
  }
  return steps;
}

function branchOf(index: number, count: number): string {
  if (count === 1) return '─';
  if (index === 0) return '┬';
  return index === count - 1 ? '└' : '├';
}

/** The plan as lines of plain text: each step holds what can run side by side, and `←` names what a task waits for. */
export function drawPlan(plan: PlanFile, options: { width: number }): string[] {
  const width = Math.max(MIN_WIDTH, options.width);
  const path = criticalPath(plan);
  const steps = stepsOf(plan, new Set(path));
  const done = plan.tasks.filter((task) => task.done).map(({ id }) => id);
  const stepColumn = String(steps.length).length;
  const keyColumn = Math.min(MAX_KEY_COLUMN, Math.max(0, ...steps.flat().map(({ key }) => widthOf(key))));
  const room = width - stepColumn - 4;

  const rows = steps.flatMap((step, number) =>
    step.flatMap(({ key, title, mark, waitsFor }, index) => {
      const label = (index === 0 ? String(number + 1) : '').padStart(stepColumn);
      const lead = `${label} ${branchOf(index, step.length)}${mark} `;
      const text =
        `${key}${' '.repeat(Math.max(0, keyColumn - widthOf(key)))}  ${title === key ? '' : title}`.trimEnd();
      if (waitsFor.length === 0) return [lead + fit(text, room)];
      const links = `← ${listed(waitsFor, 8)}`;
      if (widthOf(text + links) + 2 <= room) return [`${lead}${text}  ${links}`];
      const gutter = `${' '.repeat(stepColumn)} ${index < step.length - 1 ? '│' : ' '}    `;
      return [lead + fit(text, room), ...wrapped(links.split(' '), room - 2).map((line) => gutter + line)];
    }),
  );

  const summary = `${counted(plan.tasks.length, 'task')}, ${done.length} done, ${counted(path.length, 'step')} to go`;
  const paragraph = (text: string): string[] => ['', ...wrapped(text.split(' '), width)];
  return [
    ...(plan.name ? [fit(oneLine(plan.name, 500), width)] : []),
    fit(summary, width),
    ...(rows.length > 0 ? ['', ...rows] : []),
    ...(done.length > 0 ? paragraph(`Done: ${listed(done, 20)}`) : []),
    ...(path.length > 0 ? paragraph(`Critical path (●): ${path.join(' → ')}`) : []),
  ];
}
