import { type FieldFault, formatPath, hasErrorCode } from '@muster/contracts';
import { findCycles, linksOf } from '../graph/cycles';
import { planGraph } from '../graph/plan-graph';
import { quoted } from '../wording';
import type { Mention, Outline, TaskOutline } from './outline';
import { suggester } from './suggester';

const RESERVED_PREFIX = 'muster:';
const CYCLE_KEYS_SHOWN = 100;

function idFaults({ tasks, checkpoints }: Outline): FieldFault[] {
  const firstUses = new Map<string, Mention>();
  return [...tasks, ...checkpoints].flatMap(({ id }) => {
    if (!id) return [];
    const first = firstUses.get(id.key);
    if (first) {
      const owner = formatPath(first.path.slice(0, -1));
      return { path: id.path, message: `Duplicate id ${quoted(id.key)}: ${owner} already has it.` };
    }
    firstUses.set(id.key, id);
    if (!id.key.startsWith(RESERVED_PREFIX)) return [];
    return {
      path: id.path,
      message: `Ids that begin with "${RESERVED_PREFIX}" are reserved. Choose another.`,
    };
  });
}

function unknownKeyFaults({ tasks, checkpoints }: Outline): FieldFault[] {
  const taskKeys = new Set(tasks.flatMap(({ id }) => id?.key ?? []));
  const checkpointKeys = new Set(checkpoints.flatMap(({ id }) => id?.key ?? []));
  const suggest = suggester([...taskKeys]);
  const check = (role: string, mentions: Mention[]): FieldFault[] =>
    mentions
      .filter(({ key }) => !taskKeys.has(key))
      .map(({ key, path }) => ({
        path,
        message: checkpointKeys.has(key)
          ? `${quoted(key)} is a checkpoint, not a task. To wait for it, list the task in its "before".`
          : `Unknown ${role} ${quoted(key)}: no task has this id.${suggest(key)}`,
      }));
  return [
    ...tasks.flatMap(({ dependsOn, parent }) => [
      ...check('dependency', dependsOn),
      ...check('parent', parent ? [parent] : []),
    ]),
    ...checkpoints.flatMap(({ after, before }) => check('task', [...after, ...before])),
  ];
}

function chainOf(cycle: readonly string[]): string {
  const rest = cycle.length - CYCLE_KEYS_SHOWN;
  return [...cycle.slice(0, CYCLE_KEYS_SHOWN), ...(rest > 0 ? [`(${rest} more)`] : []), cycle[0]].join(' → ');
}

function cycleFault(cycle: string[], tasks: ReadonlyMap<string, TaskOutline>): FieldFault {
  const steps = cycle.map((key, index) => {
    const next = cycle[(index + 1) % cycle.length] ?? key;
    const stated = tasks.get(key)?.dependsOn.find((dependency) => dependency.key === next);
    return { stated, throughParent: !stated && tasks.has(key) && tasks.has(next) };
  });
  const reason = steps.some((step) => step.throughParent)
    ? " A parent waits for its children, and a child for its parent's dependencies."
    : '';
  return {
    path: steps.find((step) => step.stated)?.stated?.path ?? tasks.get(cycle[0] ?? '')?.path ?? [],
    message: `Dependency cycle: ${chainOf(cycle)} (each waits for the next).${reason} Remove one of these links.`,
  };
}

function cycleFaults(outline: Outline): FieldFault[] {
  const tasks = new Map<string, TaskOutline>();
  for (const task of outline.tasks) if (task.id && !tasks.has(task.id.key)) tasks.set(task.id.key, task);
  const keysOf = (mentions: Mention[]): string[] => mentions.map(({ key }) => key);

  const circles = findCycles(
    new Map([...tasks].map(([key, { parent }]) => [key, parent ? [parent.key] : []])),
  );
  const circleFaults = circles.map((circle) => ({
    path: tasks.get(circle[0] ?? '')?.parent?.path ?? [],
    message: `Parent cycle: ${chainOf(circle)} (each is a child of the next). Remove one "parent".`,
  }));
  const circling = new Set(circles.flat());

  try {
    const graph = planGraph({
      tasks: [...tasks].map(([id, { dependsOn, parent, done }]) => ({
        id,
        dependsOn: keysOf(dependsOn),
        parent: circling.has(id) ? undefined : parent?.key,
        done,
      })),
      checkpoints: outline.checkpoints.flatMap(({ id, after, before }) =>
        id && !tasks.has(id.key) ? { id: id.key, after: keysOf(after), before: keysOf(before) } : [],
      ),
    });
    return [...circleFaults, ...findCycles(linksOf(graph)).map((cycle) => cycleFault(cycle, tasks))];
  } catch (error) {
    if (!hasErrorCode(error, 'invalid_input')) throw error;
    return [...circleFaults, { path: ['tasks'], message: error.message }];
  }
}

/** Duplicate and reserved ids, links to nothing, and cycles. */
export function linkFaults(outline: Outline): FieldFault[] {
  return [...idFaults(outline), ...unknownKeyFaults(outline), ...cycleFaults(outline)];
}
