import { LIMITS } from '@muster/contracts';
import { dependencyOrder, knotsOf, type Links } from '../graph/cycles';
import { TOO_MANY_LINKS } from '../graph/plan-graph';
import { refuse } from '../source/refusal';
import type { Warnings } from './warnings';

/** A task or checkpoint of a Markdown file, whose order is mostly implied by its place. */
export interface Step {
  key: string;
  kind: 'open' | 'done' | 'checkpoint';
  /** What the file says in words that it waits for. These links always stay. */
  stated: readonly string[];
  implied: readonly string[];
  /** Open steps that share a file run in turn. */
  files: readonly string[];
}

/** Follows a list from top to bottom, where each entry waits for the one before, unless both are marked `[P]`. */
export class Sequence {
  private before: readonly string[] = [];
  private current: string[];
  private isParallel = false;

  constructor(start: readonly string[]) {
    this.current = [...start];
  }

  /** What an entry after all of those so far waits for. */
  get end(): readonly string[] {
    return this.current;
  }

  /** Adds an entry and gives what it waits for. */
  add(key: string, isParallel: boolean): readonly string[] {
    if (!isParallel || !this.isParallel) [this.before, this.current] = [this.current, []];
    this.isParallel = isParallel;
    this.current.push(key);
    return this.before;
  }

  /** The next entry waits for all of those so far, even if it is marked `[P]`. */
  divide(): void {
    this.isParallel = false;
  }
}

export function checkLinkCount(count: number): void {
  if (count > LIMITS.planLinks) refuse(TOO_MANY_LINKS);
}

/** Where a stated link goes against the implied order, the steps between its ends run in turn, stated links first. */
function untangled(steps: readonly Step[], warnings: Warnings): Map<string, Set<string>> {
  const links = new Map(steps.map(({ key, stated, implied }) => [key, [...stated, ...implied]]));
  const stated = new Map(steps.map((step) => [step.key, step.stated]));
  const rank = new Map(dependencyOrder(stated).map((key, index) => [key, index]));
  const lastOfKnot = new Map<string, string>();
  for (const knot of knotsOf(links).filter(({ size }) => size > 1)) {
    const members = [...knot].sort((a, b) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0));
    let previous = members.flatMap((key) => links.get(key) ?? []).filter((key) => !knot.has(key));
    for (const key of members) {
      links.set(key, [...(stated.get(key) ?? []), ...previous]);
      lastOfKnot.set(key, members.at(-1) ?? key);
      previous = [key];
      warnings.add("A stated dependency goes against the file's order, so these run in turn", key);
    }
  }
  const withKnotEnds = (key: string, waitsFor: string[]): Set<string> => {
    const ends = waitsFor.flatMap((other) => lastOfKnot.get(other) ?? []);
    return new Set([...waitsFor, ...ends.filter((end) => end !== lastOfKnot.get(key))]);
  };
  return new Map([...links].map(([key, waitsFor]) => [key, withKnotEnds(key, waitsFor)]));
}

/**
 * What each step waits for, with no implied link that other links already ensure. A finished task waits for
 * nothing, so it passes no order on: links reach past it, and past checkpoints, to the open tasks behind.
 */
export function orderSteps(steps: readonly Step[], warnings: Warnings): Links {
  checkLinkCount(steps.reduce((sum, { stated, implied }) => sum + stated.length + implied.length, 0));
  const byKey = new Map(steps.map((step) => [step.key, step]));
  const links = untangled(steps, warnings);
  const order = dependencyOrder(new Map([...links].map(([key, waitsFor]) => [key, [...waitsFor]])));

  // Sets of steps are bits of a bigint, which keeps the reduction quick at 10,000 tasks.
  const bits = new Map(order.map((key, index) => [key, 1n << BigInt(index)]));
  const ensuredBy = new Map<string, bigint>();
  const behind = new Map<string, string[]>();
  const lastWithFile = new Map<string, string>();
  const result = new Map<string, string[]>();
  let count = 0;

  for (const { key, kind, stated, files } of order.flatMap((key) => byKey.get(key) ?? [])) {
    const direct = links.get(key) ?? new Set<string>();
    const all = new Set([...direct, ...[...direct].flatMap((other) => behind.get(other) ?? [])]);
    for (const file of kind === 'open' ? files : []) {
      const previous = lastWithFile.get(file);
      if (previous !== undefined) all.add(previous);
      lastWithFile.set(file, key);
    }
    checkLinkCount((count += all.size));

    const ensured = [...all].reduce((sum, other) => sum | (ensuredBy.get(other) ?? 0n), 0n);
    const needed = [...all].filter((other) => !(ensured & (bits.get(other) ?? 0n)));
    if (kind === 'open')
      ensuredBy.set(
        key,
        needed.reduce((sum, other) => sum | (bits.get(other) ?? 0n), ensured),
      );
    else
      behind.set(
        key,
        needed.filter((other) => byKey.get(other)?.kind !== 'done'),
      );
    result.set(key, [...new Set([...stated, ...(kind === 'done' ? direct : needed)])]);
  }
  return result;
}
