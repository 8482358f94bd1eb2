import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { type Fault, MusterError } from './errors';
import { LIMITS } from './limits';
import { headOf, storableText } from './text';

export type FieldPath = readonly PropertyKey[];

/** A fault whose place is still a list of keys, so that a file reader can find its line. */
export interface FieldFault {
  path: FieldPath;
  message: string;
}

export function formatPath(path: FieldPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}

export function toFault({ path, message }: FieldFault): Fault {
  return { path: storableText(formatPath(path)), message: storableText(message) };
}

/** ` Did you mean "x"?` if a candidate is near enough to be the intended word, or else nothing. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0 || word.length > LIMITS.key) return '';
  const fold = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const folded = candidates.map(fold);
  // Edit distance counts two swapped letters as two slips, and would often prefer another word.
  const letters = (text: string): string => [...text].sort().join('');
  const isSwap = (text: string): boolean =>
    distance(text, fold(word)) <= 2 && letters(text) === letters(fold(word));
  const nearest = folded.find(isSwap) ?? closest(fold(word), folded);
  const isNear =
    distance(fold(word), nearest) <= Math.min(3, Math.ceil(word.length / 3)) ||
    (word.length >= 4 && nearest.startsWith(fold(word)));
  return isNear ? ` Did you mean "${candidates[folded.indexOf(nearest)]}"?` : '';
}

/** What other tools call our fields. */
const SYNONYMS = new Map([
  ...['run', 'script', 'cmd', 'shell'].map((word) => [word, 'command'] as const),
  ...['needs', 'deps', 'dependencies', 'after', 'requires'].map((word) => [word, 'dependsOn'] as const),
  ...['steps', 'jobs'].map((word) => [word, 'tasks'] as const),
  ['name', 'title'],
]);

function suggestField(key: string, known: string[]): string {
  const synonym = SYNONYMS.get(key.toLowerCase());
  return didYouMean(synonym && known.includes(synonym) ? synonym : key, known);
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'This field is required.';
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
  // One line for each key; `checkAgainst` splits them into one fault each.
  return issue.keys
    .map((key) => `Unknown field ${JSON.stringify(headOf(key, 60))}.${suggestField(key, known)}`)
    .join('\n');
}

/** Finds nesting past the limit, and text that PostgreSQL could not store. */
function findUnstorable(value: unknown, path: PropertyKey[], faults: FieldFault[]): void {
  if (typeof value === 'string') {
    if (storableText(value) !== value) {
      faults.push({
        path: [...path],
        message: 'Text must not hold a NUL character or half a surrogate pair.',
      });
    }
  } else if (typeof value === 'object' && value !== null) {
    if (path.length >= LIMITS.nesting) {
      faults.push({ path: [...path], message: `Nested more than ${LIMITS.nesting} levels deep.` });
      return;
    }
    for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      findUnstorable(key, path, faults);
      findUnstorable(item, path, faults);
      path.pop();
    }
  }
}

/** Throws `invalid_input` for input that could not be passed on or stored, whatever its schema. */
export function assertStorable(input: unknown): void {
  const faults: FieldFault[] = [];
  findUnstorable(input, [], faults);
  if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
}

export type Checked<T> = { ok: true; value: T } | { ok: false; faults: FieldFault[] };

/** Validates outside input and gives every fault, with a suggestion for each misspelt field. */
export function checkAgainst<S extends z.ZodType>(schema: S, input: unknown): Checked<z.output<S>> {
  const faults: FieldFault[] = [];
  findUnstorable(input, [], faults);
  const result = schema.safeParse(input, { error: wordIssue });
  for (const issue of result.error?.issues ?? []) {
    if (issue.code === 'unrecognized_keys') {
      const messages = issue.message.split('\n');
      issue.keys.forEach((key, index) =>
        faults.push({ path: [...issue.path, key], message: messages[index] ?? issue.message }),
      );
    } else {
      const cause = issue.code === 'invalid_key' ? issue.issues[0] : undefined;
      faults.push({ path: issue.path, message: (cause ?? issue).message });
    }
  }
  return result.success && faults.length === 0 ? { ok: true, value: result.data } : { ok: false, faults };
}

/** Like `checkAgainst`, but throws `invalid_input`. */
export function parseInput<S extends z.ZodType>(schema: S, input: unknown): z.output<S> {
  const checked = checkAgainst(schema, input);
  if (checked.ok) return checked.value;
  throw MusterError.fromFaults(checked.faults.map(toFault));
}
