import { LIMITS, type PlanCheckpoint } from '@muster/contracts';
import type { Links } from '../../graph/cycles';
import { joinLines, type Line } from '../../source/markdown';
import { Refusal } from '../../source/refusal';
import { oneLine, quoted } from '../../wording';
import { contextOf, tick, titleOf, warnOfUnreadCheckboxes } from '../checkboxes';
import type { Draft, Source, SourceOptions } from '../format';
import { draftOf, type Item } from '../items';
import { orderSteps } from '../ordering';
import { labelled, paragraphs } from '../prompt';
import { Warnings } from '../warnings';
import { outlineOf, type Phase, type Section, type SpecOutline, type SpecTask, taskKeyOf } from './outline';
import { type Checkpoint, stepsOf } from './steps';

const FEATURE_FOLDER = /(?:\.specify\/)?\bspecs\/[^/\s`]{1,200}\//g;

export function looksLikeSpecKit(lines: readonly Line[]): boolean {
  const boxes = lines.flatMap(({ checkbox }) => checkbox ?? []);
  const tasks = boxes.filter(taskKeyOf).length;
  const hasPhases = lines.some(({ heading }) => heading && /\bPhase \d|^Tasks:/i.test(heading.text));
  return tasks > 0 && (hasPhases || tasks * 2 > boxes.filter(({ parent }) => !parent).length);
}

/** Always relative: an absolute path would lead the agent out of its worktree, into the user's checkout. */
function featureFolder(lines: readonly Line[], fileName: string): string {
  const path = fileName.replaceAll('\\', '/').replace(/^\.\//, '');
  const folder = /^(\/|\.\.\/|[a-z]:)/i.test(path) ? '' : path.slice(0, path.lastIndexOf('/') + 1);
  if (folder.includes('specs/')) return folder;
  const input = lines.find(({ text }) => /^\W{0,4}Input\b/i.test(text))?.text;
  return path.match(FEATURE_FOLDER)?.at(-1) ?? input?.match(FEATURE_FOLDER)?.at(-1) ?? folder;
}

function refuseDuplicates(tasks: readonly SpecTask[]): void {
  const firsts = new Map(tasks.toReversed().map(({ key, box }) => [key, box.line]));
  const faults = tasks
    .filter(({ key, box }) => firsts.get(key) !== box.line)
    .map(({ key, box }) => ({
      message: `Duplicate id ${quoted(key)}: line ${firsts.get(key)?.number} already has it.`,
      offset: box.line.offset,
    }));
  if (faults.length > 0) throw new Refusal(faults);
}

/** P1 is the most urgent. */
function priorityOf({ heading }: Phase): number | undefined {
  const level = /(?:Priority\W{0,4}|\()P(\d{1,2})\b/i.exec(heading)?.[1];
  return level === undefined ? undefined : (2 - Number(level)) * 10;
}

function checkpointsOf(
  checkpoints: readonly Checkpoint[],
  tasks: readonly Item[],
  order: Links,
): PlanCheckpoint[] {
  const waiters = new Map<string, string[]>(checkpoints.map(({ id }) => [id, []]));
  for (const { id, state } of tasks) {
    for (const key of state === 'open' ? (order.get(id) ?? []) : []) waiters.get(key)?.push(id);
  }
  const kept = new Set(tasks.filter(({ state }) => state !== 'dropped').map(({ id }) => id));
  return checkpoints.map(({ id, title }) => ({
    id,
    title: oneLine(title, LIMITS.title) || id,
    after: order.get(id)?.filter((key) => kept.has(key)) ?? [],
    before: waiters.get(id) ?? [],
  }));
}

function storiesOf({ tasks }: SpecOutline, checkpoints: readonly Checkpoint[]): Map<string, string[]> {
  const stories = new Map<string, string[]>();
  const add = (story: string | undefined, key: string): void => {
    if (story && !stories.get(story)?.push(key)) stories.set(story, [key]);
  };
  for (const { key, story, phase } of tasks) add(phase.story ?? story, key);
  for (const { id, phase } of checkpoints) add(phase.story, id);
  return stories;
}

/** What a section's prompts say of their surroundings: the phase's goal, then the section's own notes. */
function contextsOf(phases: readonly Phase[]): Map<Section, string> {
  return new Map(
    phases.flatMap(({ heading, sections }) => {
      const goal = paragraphs(heading, contextOf(sections[0]?.prose ?? []));
      return sections.map((section, index) => {
        const notes = index > 0 && paragraphs(section.heading, contextOf(section.prose));
        return [section, labelled('It belongs to', paragraphs(goal, notes))] as const;
      });
    }),
  );
}

function draft(lines: readonly Line[], outline: SpecOutline, { fileName }: SourceOptions): Draft {
  refuseDuplicates(outline.tasks);
  const warnings = new Warnings();
  warnOfUnreadCheckboxes(lines, warnings);
  for (const { number } of outline.strays)
    warnings.add('Ignored checkboxes that have no task id', `line ${number}`);

  const { steps, checkpoints } = stepsOf(outline, warnings);
  const order = orderSteps(steps, warnings);
  const checkpointIds = new Set(checkpoints.map(({ id }) => id));
  const contexts = contextsOf(outline.phases);
  const folder = featureFolder(lines, fileName);
  const documents = `The feature's specification is ${folder}spec.md and its plan is ${folder}plan.md. Read what you need of them.`;

  const items = outline.tasks.map(({ key, title, box, details, phase, section }): Item => {
    if (box.state === 'cancelled') warnings.add('Left out cancelled tasks', key);
    return {
      id: key,
      offset: box.line.offset,
      title,
      body:
        title || details.length > 0 ? paragraphs(joinLines(details), contexts.get(section), documents) : '',
      state: box.state === 'cancelled' ? 'dropped' : box.state,
      dependsOn: order.get(key)?.filter((other) => !checkpointIds.has(other)) ?? [],
      priority: priorityOf(phase),
    };
  });
  return {
    ...draftOf({
      name: titleOf(lines),
      items,
      checkpoints: checkpointsOf(checkpoints, items, order),
      warnings,
    }),
    stories: storiesOf(outline, checkpoints),
  };
}

export function specKitSource(lines: readonly Line[], options: SourceOptions): Source {
  const outline = outlineOf(lines);
  return {
    format: 'spec-kit',
    draft: () => draft(lines, outline, options),
    markDone: (keys, text) => tick(outline.tasks, keys, text),
  };
}
