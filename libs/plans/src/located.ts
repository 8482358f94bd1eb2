import { type Fault, type FieldFault, toFault } from '@muster/contracts';
import { positionsIn } from './source/positions';
import { Refusal, type TextFault } from './source/refusal';

const NO_BREAK_HINT = ' This line has a no-break space (U+00A0): replace it with a plain space.';

/** Gives faults their lines and columns, and puts them in the order of the file. */
export function locatedFaults(text: string, faults: readonly (TextFault & Partial<FieldFault>)[]): Fault[] {
  const positionAt = positionsIn(text);
  const noBreakLines = new Set([...text.matchAll(/\u00A0.*/g)].map(({ index }) => positionAt(index).line));
  return faults
    .toSorted((a, b) => (a.offset ?? -1) - (b.offset ?? -1))
    .map(({ path = [], message, offset }) => {
      const position = offset === undefined ? undefined : positionAt(offset);
      const hint = position && noBreakLines.has(position.line) ? NO_BREAK_HINT : '';
      return { ...toFault({ path, message: message + hint }), ...position };
    });
}

/** The faults of a refusal. Any other error is thrown on. */
export function refusalFaults(text: string, error: unknown): Fault[] {
  if (!(error instanceof Refusal)) throw error;
  return locatedFaults(text, error.faults);
}
