import { checkLinkCount } from '../ordering';
import type { Warnings } from '../warnings';
import { type Phase, type SpecOutline, type SpecTask, TASK_ID } from './outline';
import { type Statement, statementsIn } from './statements';

/** The dependencies that the file states in words. */
export interface StatedOrder {
  tasks: Map<SpecTask, Set<SpecTask>>;
  phases: Map<Phase, Set<Phase>>;
}

const THROUGH = String.raw`\s*(?:[-–—~]|\.{2,3}|through|to)\s*`;
const TASKS = new RegExp(String.raw`\b(${TASK_ID})(?:${THROUGH}(${TASK_ID})|[-–—](\d{3,6}))?\b`, 'gi');
const NUMBERS = String.raw`\d+(?:\.\d+)?(?:\s*(?:[-–—,&/]|and|through|to)\s*(?:US)?\d+(?:\.\d+)?)*`;
const GROUPS = new RegExp(String.raw`\b(?:(Phases?)|US-?|Stor(?:y|ies))\s*(${NUMBERS})`, 'gi');
const ON_TASK =
  /\((?:[^()]*[,;]\s*)?((?:depends|requires|needs|after|blocked by|blocks)\b[^()]*)|\b(depends on\b.*)/gi;
const LABELLED =
  /^[\s>*_+-]*(?:depends(?: on)?\b|dependenc(?:y|ies)\W{0,2}:|prerequisites?\W{0,2}:|requires\W{0,2}:|blocked by\b|blocks\W{0,2}:)/i;
const STORIES_IN_TURN =
  /\bstories\b[^.]{0,40}\bmust\b(?! not)[^.]{0,40}\b(?:sequential|in (?:priority )?order)/i;

/** `T-001`, `t001` and `T1` are one id. */
const canonical = (id: string): string => id.toUpperCase().replace(/^T-?0*/, '');

function mentionsIn(text: string): string[] {
  return text.replace(/User Story /gi, 'US').match(/\b(T-?|US)\d+/g) ?? [];
}

function covers(numbers: string, wanted: string | undefined): boolean {
  const ranges = numbers.replace(/US/gi, '').split(/[,&/]|and/i);
  const value = parseFloat(wanted ?? '');
  return ranges.some((range) => {
    const [from = NaN, to = from] = range.match(/[\d.]+/g)?.map(Number) ?? [];
    return value >= from && value <= to;
  });
}

class StatedOrderReader {
  readonly order: StatedOrder = { tasks: new Map(), phases: new Map() };
  private readonly positions: Map<string, number>;
  private work = 0;

  constructor(
    private readonly outline: SpecOutline,
    private readonly warnings: Warnings,
  ) {
    this.positions = new Map(outline.tasks.map(({ key }, index) => [canonical(key), index]));
  }

  /** Reads one line. `self` names the task or story that the line stands under. */
  read(text: string, lineNumber: number, self?: string): void {
    const names = (words: string): boolean => words.search(TASKS) >= 0 || words.search(GROUPS) >= 0;
    const understood = statementsIn(text, names, self).filter((statement) =>
      this.apply(statement, lineNumber),
    );
    const used = new Set(understood.flatMap(({ waiter, target }) => mentionsIn(`${waiter} ${target}`)));
    const mentions = new Set([...mentionsIn(self ?? ''), ...mentionsIn(text)]);
    if (mentions.size > 1 && [...mentions].some((name) => !used.has(name)) && !/parallel/i.test(text)) {
      this.warnings.add(
        'Ignored mentions of tasks or stories that state no firm order',
        `line ${lineNumber}`,
      );
    }
  }

  link<T>(links: Map<T, Set<T>>, waiters: readonly T[], targets: readonly T[]): void {
    checkLinkCount((this.work += waiters.length * targets.length));
    for (const waiter of waiters) {
      const known = links.get(waiter) ?? new Set();
      for (const target of targets) if (target !== waiter) known.add(target);
      links.set(waiter, known);
    }
  }

  private apply({ waiter, target, isHedged }: Statement, lineNumber: number): boolean {
    if (isHedged) return false;
    const [waiters, targets] = [this.tasksIn(waiter, lineNumber), this.tasksIn(target, lineNumber)];
    const targetPhases = this.phasesIn(target);
    const waitingPhases = /^\s*all other(s|( user)? stories)/i.test(waiter)
      ? this.outline.phases.filter(
          ({ story }) => story && targetPhases.every((phase) => phase.story !== story),
        )
      : this.phasesIn(waiter);
    if (!waiters && !targets) {
      this.link(this.order.phases, waitingPhases, targetPhases);
      return waitingPhases.length > 0 && targetPhases.length > 0;
    }
    // Between tasks and a whole story, the story means its tasks, unless the named tasks are among them.
    const whole = (phases: Phase[], others: SpecTask[] = []): SpecTask[] =>
      phases.filter((phase) => others.every((task) => task.phase !== phase)).flatMap(({ tasks }) => tasks);
    const [from, to] = [waiters ?? whole(waitingPhases, targets), targets ?? whole(targetPhases, waiters)];
    this.link(this.order.tasks, from, to);
    return from.length > 0 && to.length > 0;
  }

  /** The tasks that the words name, or nothing if they hold no task id. */
  private tasksIn(words: string, lineNumber: number): SpecTask[] | undefined {
    const mentions = [...words.matchAll(TASKS)];
    if (mentions.length === 0) return undefined;
    return mentions.flatMap(([mention, first = '', last, lastNumber]) => {
      const ends = [first, last ?? (lastNumber ? `T${lastNumber}` : first)];
      const [from, to] = ends.map((id) => this.positions.get(canonical(id)));
      if (from !== undefined && to !== undefined) {
        checkLinkCount((this.work += Math.abs(to - from)));
        return this.outline.tasks.slice(Math.min(from, to), Math.max(from, to) + 1);
      }
      this.warnings.add(
        'Ignored dependencies on tasks that are not in the file',
        `${mention} (line ${lineNumber})`,
      );
      return this.outline.tasks[from ?? to ?? -1] ?? [];
    });
  }

  private phasesIn(words: string): Phase[] {
    const mentions = [...words.matchAll(GROUPS)];
    checkLinkCount((this.work += (mentions.length * this.outline.phases.length) / 10));
    return this.outline.phases.filter(({ number, story }) =>
      mentions.some(([, isPhase, numbers = '']) => covers(numbers, isPhase ? number : story?.slice(2))),
    );
  }
}

export function statedOrderOf(outline: SpecOutline, warnings: Warnings): StatedOrder {
  const reader = new StatedOrderReader(outline, warnings);
  for (const { key, title, box, details } of outline.tasks) {
    for (const [, bracketed, bare] of title.slice(0, 5000).matchAll(ON_TASK)) {
      reader.read(bracketed ?? bare ?? '', box.line.number, key);
    }
    for (const { text, number, isLiteral } of details)
      if (!isLiteral && LABELLED.test(text)) reader.read(text, number, key);
  }
  for (const { story, sections } of outline.phases) {
    const notes = sections[0]?.prose.filter(({ text, isLiteral }) => !isLiteral && LABELLED.test(text)) ?? [];
    for (const { text, number } of story ? notes : []) reader.read(text, number, story);
  }
  for (const { text, number } of outline.dependencyLines) reader.read(text, number);

  if (outline.dependencyLines.some(({ text }) => STORIES_IN_TURN.test(text))) {
    const stories = outline.phases.filter(({ story }) => story);
    stories
      .slice(1)
      .forEach((phase, index) => reader.link(reader.order.phases, [phase], stories.slice(index, index + 1)));
  }
  return reader.order;
}
