import type { FieldPath } from '@muster/contracts';
import type { Edit } from '../source/edits';

export type PlanFormat = 'muster' | 'beads' | 'spec-kit' | 'task-master' | 'checklist';

export interface SourceOptions {
  /** Best relative to the repository's root: spec-kit prompts name the documents beside it. */
  fileName: string;
  /** Which tag of a Task Master file. Default: `master`, or the only one. */
  tag?: string | undefined;
}

/** A file's plan before it is checked. */
export interface Draft {
  input: unknown;
  warnings: string[];
  offsetOf(path: FieldPath): number | undefined;
  /** The keys of each spec-kit story. */
  stories?: ReadonlyMap<string, string[]>;
}

/** A file that has been parsed and recognised. */
export interface Source {
  format: PlanFormat;
  draft(): Draft;
  /** The edits to `text`, the file as it was saved, that mark those of `keys` that it has as unfinished. */
  markDone(keys: ReadonlySet<string>, text: string): Marking;
}

export interface Marking {
  edits: Edit[];
  marked: string[];
}

export function markingOf(changes: readonly { key: string; edit: Edit | undefined }[]): Marking {
  return {
    edits: changes.flatMap(({ edit }) => edit ?? []),
    marked: changes.flatMap(({ key, edit }) => (edit ? key : [])),
  };
}
