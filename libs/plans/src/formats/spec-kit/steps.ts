import { joinLines } from '../../source/markdown';
import { checkLinkCount, Sequence, type Step } from '../ordering';
import type { Warnings } from '../warnings';
import { namedFiles } from './named-files';
import type { Phase, SpecOutline, SpecTask } from './outline';
import { type StatedOrder, statedOrderOf } from './stated-order';

export interface Checkpoint {
  id: string;
  title: string;
  phase: Phase;
}

/** For each phase, the earlier ones that it waits for by its place: stories only wait for shared phases. */
function impliedPhaseOrder(phases: readonly Phase[]): Map<Phase, Phase[]> {
  const order = new Map<Phase, Phase[]>();
  const stories = new Map<string, Phase>();
  let shared: Phase[] = [];
  for (const phase of phases) {
    if (phase.story) {
      const earlierPart = stories.get(phase.story);
      order.set(phase, earlierPart ? [earlierPart] : shared);
      stories.set(phase.story, phase);
    } else {
      order.set(phase, stories.size > 0 ? [...stories.values()] : shared);
      shared = [phase];
      stories.clear();
    }
  }
  return order;
}

function warnOfParallelStories(outline: SpecOutline, stated: StatedOrder, warnings: Warnings): void {
  if (stated.phases.size > 0 || outline.dependencyLines.some(({ text }) => /stor.{0,80}parallel/i.test(text)))
    return;
  const stories = new Set(
    outline.tasks.flatMap(({ box, phase }) => (box.state === 'open' && phase.story) || []),
  );
  for (const story of stories.size > 1 ? stories : []) {
    warnings.add('The file gives its stories no order, so they run side by side', story);
  }
}

/** The file's tasks and checkpoints, each with what it waits for by word and by place. */
export function stepsOf(
  outline: SpecOutline,
  warnings: Warnings,
): { steps: Step[]; checkpoints: Checkpoint[] } {
  const stated = statedOrderOf(outline, warnings);
  const files = namedFiles(
    outline.tasks.map(
      ({ title, details }) => `${title}\n${joinLines(details.filter((line) => !line.isLiteral))}`,
    ),
  );
  const filesOf = new Map(outline.tasks.map((task, index) => [task, files[index] ?? []]));
  const steps: Step[] = [];
  const checkpoints: Checkpoint[] = [];
  const checkpointCounts = new Map<string, number>();

  const addTask = (task: SpecTask, sequence: Sequence): void => {
    steps.push({
      key: task.key,
      kind: task.box.state === 'open' ? 'open' : 'done',
      stated: [...(stated.tasks.get(task) ?? [])].map(({ key }) => key),
      implied: sequence.add(task.key, task.isParallel),
      files: filesOf.get(task) ?? [],
    });
  };
  const addCheckpoint = (title: string, phase: Phase, sequence: Sequence): void => {
    const name = phase.story ?? `phase-${phase.number ?? outline.phases.indexOf(phase) + 1}`;
    const count = (checkpointCounts.get(name) ?? 0) + 1;
    const id = `${name}-checkpoint${count > 1 ? `-${count}` : ''}`;
    checkpointCounts.set(name, count);
    checkpoints.push({ id, title, phase });
    steps.push({ key: id, kind: 'checkpoint', stated: [], implied: sequence.add(id, false), files: [] });
  };

  const layouts = new Map<Phase, { openers: Step[]; end: readonly string[] }>();
  for (const phase of outline.phases) {
    const sequence = new Sequence([]);
    const first = steps.length;
    let hasUncheckedWork = false;
    for (const { entries } of phase.sections) {
      sequence.divide();
      for (const entry of entries) {
        if (typeof entry !== 'string') addTask(entry, sequence);
        // A checkpoint behind finished work has been passed already.
        else if (hasUncheckedWork) addCheckpoint(entry, phase, sequence);
        hasUncheckedWork = typeof entry !== 'string' && (hasUncheckedWork || entry.box.state === 'open');
      }
    }
    layouts.set(phase, {
      openers: steps.slice(first).filter(({ implied }) => implied.length === 0),
      end: sequence.end,
    });
  }

  let links = 0;
  for (const [phase, implied] of impliedPhaseOrder(outline.phases)) {
    const earlier = [...implied, ...(stated.phases.get(phase) ?? [])];
    const waitsFor = earlier.flatMap((other) => layouts.get(other)?.end ?? []);
    checkLinkCount((links += waitsFor.length));
    for (const step of layouts.get(phase)?.openers ?? []) step.implied = waitsFor;
  }
  warnOfParallelStories(outline, stated, warnings);
  return { steps, checkpoints };
}
