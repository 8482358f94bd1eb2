import type { PlanFile } from '@muster/contracts';
import { criticalPath } from '../graph/critical-path';
import { taskTitle } from '../task-title';
import { oneLine } from '../wording';

const LABEL_LENGTH = 80;

/** Mermaid reads quotes, HTML, Markdown and directives inside a label, so all but plain characters become entities. */
function labelOf(id: string, title: string): string {
  const text = oneLine(title === id ? id : `${id}: ${title}`, LABEL_LENGTH);
  return `"${text.replace(/[^\p{L}\p{N}\p{M} .,/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** A Mermaid flowchart. Arrows run from what comes first to what waits; dotted ones from a child to its parent. */
export function toMermaid(plan: PlanFile): string {
  const { tasks, checkpoints = [] } = plan;
  const nodes = new Map([...tasks, ...checkpoints].map(({ id }, index) => [id, `n${index}`]));
  const arrow = (from: string, to: string, style = '-->'): string =>
    `${nodes.get(from)} ${style} ${nodes.get(to)}`;
  const styled = (name: string, style: string, keys: string[]): string[] =>
    keys.length > 0
      ? [`classDef ${name} ${style}`, `class ${keys.map((key) => nodes.get(key)).join(',')} ${name}`]
      : [];
  const lines = [
    ...tasks.map((task) => `${nodes.get(task.id)}[${labelOf(task.id, taskTitle(task))}]`),
    ...checkpoints.map(({ id, title = id }) => `${nodes.get(id)}{{${labelOf(id, title)}}}`),
    ...tasks.flatMap(({ id, dependsOn = [], parent }) => [
      ...dependsOn.map((key) => arrow(key, id)),
      ...(parent === undefined ? [] : [arrow(id, parent, '-.->')]),
    ]),
    ...checkpoints.flatMap(({ id, after, before = [] }) => [
      ...after.map((key) => arrow(key, id)),
      ...before.map((key) => arrow(id, key)),
    ]),
    ...styled(
      'done',
      'opacity:0.5',
      tasks.filter(({ done }) => done).map(({ id }) => id),
    ),
    ...styled('critical', 'stroke:#d33,stroke-width:3px', criticalPath(plan)),
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
