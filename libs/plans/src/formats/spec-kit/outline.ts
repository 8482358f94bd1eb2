import type { Checkbox, Line } from '../../source/markdown';

export interface SpecTask {
  key: string;
  title: string;
  isParallel: boolean;
  story: string | undefined;
  box: Checkbox;
  /** The lines under it, checkboxes without an id included. */
  details: Line[];
  phase: Phase;
  section: Section;
}

/** The part of a phase under one `###` heading, or before the first. */
export interface Section {
  heading: string;
  prose: Line[];
  /** Tasks, and the titles of checkpoints. */
  entries: (SpecTask | string)[];
}

export interface Phase {
  heading: string;
  /** Such as `3` or `3.1`. */
  number: string | undefined;
  /** Such as `US1`. */
  story: string | undefined;
  sections: Section[];
  tasks: SpecTask[];
}

export interface SpecOutline {
  phases: Phase[];
  tasks: SpecTask[];
  /** The lines under every heading about dependencies or order. */
  dependencyLines: Line[];
  /** Checkboxes that have no id and belong to no task. */
  strays: Line[];
}

export const TASK_ID = String.raw`T-?\d{1,6}(?:\.\d{1,3})?[a-z]?`;
const LABEL = String.raw`[*\`]{0,2}\[[^\][]{1,30}\](?!\()[*\`]{0,2}\s*`;
const TASK_LINE = new RegExp(
  String.raw`^((?:\[P\]\s*)?)[*_\`[]{0,3}(${TASK_ID})[*_\`\]:.]{0,4}(?:\s+|$|(?=\[))((?:${LABEL}){0,8})`,
  'i',
);
const PHASE_NUMBER = /^\P{L}*Phase\s+(\d+(?:\.\d+)?[a-z]?)\b/iu;
const STORY_HEADING = /User Story\s*#?(\d+)|^(?:[^:]*:)?\s*\[?US-?(\d+)\b/i;
const CHECKPOINT = /^[^\p{L}[]{0,12}Checkpoint\b[^:*]{0,40}(?:\*\*:?|:\*{0,2})\s*(.*)/iu;
const ABOUT_ORDER = /dependenc|execution order|completion order|依存|依赖|dépendance|abhängigkeit/i;

export function taskKeyOf(box: Checkbox): string | undefined {
  return TASK_LINE.exec(box.text)?.[2];
}

function taskOf(box: Checkbox, phase: Phase, section: Section): SpecTask | undefined {
  const [head, early = '', key, labels = ''] = TASK_LINE.exec(box.text) ?? [];
  if (head === undefined || key === undefined) return undefined;
  const story = /\[US-?(\d+)/i.exec(labels)?.[1];
  const otherLabels = labels.replace(/[*`]|\[(P|US-?\d+)\]/gi, '');
  const rest = box.text.slice(head.length).replace(/^[-–—:]\s+/, '');
  return {
    key,
    title: `${otherLabels} ${rest}`.trim(),
    isParallel: /\[P\]/i.test(early + labels),
    story: story && `US${Number(story)}`,
    box,
    details: [],
    phase,
    section,
  };
}

function storyOf({ heading, tasks }: Phase): string | undefined {
  const [, spelt, short] = STORY_HEADING.exec(heading) ?? [];
  if (spelt ?? short) return `US${Number(spelt ?? short)}`;
  const isShared =
    /setup|foundation|polish/i.test(heading) || tasks.some(({ story }) => story !== tasks[0]?.story);
  return isShared ? undefined : tasks[0]?.story;
}

/** Sorts the lines of a spec-kit file into phases, sections and tasks. */
export function outlineOf(lines: readonly Line[]): SpecOutline {
  const outline: SpecOutline = { phases: [], tasks: [], dependencyLines: [], strays: [] };
  const owners = new Map<Checkbox | undefined, SpecTask>();
  let section: Section = { heading: '', prose: [], entries: [] };
  let phase: Phase = { heading: '', number: undefined, story: undefined, sections: [section], tasks: [] };
  let phaseLevel = Infinity;
  let orderLevel = Infinity;
  outline.phases.push(phase);

  const enter = ({ level, text: heading }: NonNullable<Line['heading']>): void => {
    const text = heading.slice(0, 500);
    const number = PHASE_NUMBER.exec(text)?.[1];
    const isNamed = number !== undefined || /^\P{L}*User Story/iu.test(text);
    if (level <= orderLevel) orderLevel = !isNamed && ABOUT_ORDER.test(text) ? level : Infinity;
    // Some files put their phases one level down, under a heading such as "Tasks".
    const isPhase =
      level <= 2 || level <= phaseLevel || (isNamed && phase.number === undefined && !storyOf(phase));
    section = { heading: isPhase ? '' : text, prose: [], entries: [] };
    if (isPhase) {
      phase = { heading: text, number, story: undefined, sections: [], tasks: [] };
      phaseLevel = level;
      outline.phases.push(phase);
    }
    phase.sections.push(section);
    if (!isPhase && /^\P{L}*Checkpoint\b/iu.test(text)) section.entries.push(text);
  };

  for (const line of lines) {
    const { heading, checkbox, isLiteral, text } = line;
    const task = checkbox && taskOf(checkbox, phase, section);
    const owner = owners.get(checkbox ? checkbox.parent : line.owner);
    const checkpoint = isLiteral || (owner && /^\s/.test(text)) ? undefined : CHECKPOINT.exec(text)?.[1];
    if (heading) enter(heading);
    else if (task) {
      owners.set(checkbox, task);
      for (const list of [section.entries, phase.tasks, outline.tasks]) list.push(task);
    } else if (checkpoint !== undefined) section.entries.push(checkpoint);
    else if (owner) {
      if (checkbox) owners.set(checkbox, owner);
      owner.details.push(line);
    } else {
      if (checkbox) outline.strays.push(line);
      else if (orderLevel < Infinity && !isLiteral) outline.dependencyLines.push(line);
      section.prose.push(line);
    }
  }
  const phases = outline.phases.filter(({ tasks }) => tasks.length > 0);
  for (const one of phases) one.story = storyOf(one);
  return { ...outline, phases };
}
