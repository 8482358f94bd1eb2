import * as carriesOn from './carries-on';
import type { Evidence, Rule } from './evidence';
import * as nothingLost from './nothing-lost';
import * as onceAndInOrder from './once-and-in-order';
import * as withinLimits from './within-limits';

export const RULES: Record<string, Rule> = {
  ...nothingLost,
  ...onceAndInOrder,
  ...withinLimits,
  ...carriesOn,
};

export interface Violation {
  rule: string;
  message: string;
}

/** Compares what clients were told, and what really ran, with what the stack holds in the end. */
export function check(evidence: Evidence): Violation[] {
  return Object.entries(RULES).flatMap(([rule, violationsIn]) =>
    [...new Set(violationsIn(evidence))].map((message) => ({ rule, message })),
  );
}
