import { type Fault, type FieldPath, hasErrorCode, type PlanFile } from '@muster/contracts';
import { type CheckOptions, checkPlan } from './check/check-plan';
import type { Draft, PlanFormat, SourceOptions } from './formats/format';
import { recognise } from './formats/recognise';
import { selectUntil } from './graph/select-until';
import { locatedFaults, refusalFaults } from './located';
import { decode } from './source/encoding';
import { type Position, positionsIn } from './source/positions';

export interface ReadOptions extends SourceOptions, CheckOptions {
  /** Keeps only what this task, checkpoint or spec-kit story needs. */
  until?: string | undefined;
}

export type ReadPlan =
  | {
      ok: true;
      format: PlanFormat;
      plan: PlanFile;
      warnings: string[];
      /** Where in the file a field of `plan` comes from. */
      locate(path: FieldPath): Position | undefined;
    }
  | { ok: false; faults: Fault[] };

function locator(
  text: string,
  draft: Draft,
  whole: PlanFile,
  selected: PlanFile,
): (path: FieldPath) => Position | undefined {
  const positionAt = positionsIn(text);
  const indexes = new Map(
    [whole.tasks, whole.checkpoints ?? []].flatMap((list) =>
      list.map(({ id }, index) => [id, index] as const),
    ),
  );
  return (path) => {
    const [field, index, ...rest] = path;
    const isEntry = (field === 'tasks' || field === 'checkpoints') && typeof index === 'number';
    const offset = draft.offsetOf(
      isEntry ? [field, indexes.get(selected[field]?.[index]?.id ?? '') ?? index, ...rest] : path,
    );
    return offset === undefined ? undefined : positionAt(offset);
  };
}

function readText(text: string, options: ReadOptions): ReadPlan {
  const source = recognise(text, options);
  const { format } = source;
  const draft = source.draft();
  const checked = checkPlan(draft.input, options);
  if (!checked.ok) {
    // An imported plan's paths mean nothing in its file.
    const faults = checked.faults.map(({ path, message }) => ({
      path: format === 'muster' ? path : [],
      message: draft.offsetOf(path) === undefined ? [message, ...draft.warnings].join(' ') : message,
      offset: draft.offsetOf(path),
    }));
    return { ok: false, faults: locatedFaults(text, faults) };
  }

  const warnings = [...draft.warnings, ...checked.warnings];
  if (options.tag !== undefined && format !== 'task-master')
    warnings.push('Ignored --tag: only Task Master files have tags.');
  const plan =
    options.until === undefined ? checked.plan : selectUntil(checked.plan, options.until, draft.stories);
  return { ok: true, format, plan, warnings, locate: locator(text, draft, checked.plan, plan) };
}

/** Reads and checks a plan file of any format. Bad input gives faults; it never throws. */
export function readPlan(bytes: Uint8Array, options: ReadOptions): ReadPlan {
  let text = '';
  try {
    ({ text } = decode(bytes));
    return readText(text, options);
  } catch (error) {
    if (hasErrorCode(error, 'invalid_input'))
      return { ok: false, faults: [{ path: '', message: error.message }] };
    return { ok: false, faults: refusalFaults(text, error) };
  }
}
