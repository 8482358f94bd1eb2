import { withoutEscapes } from '../../ui/ansi';
import type { Row } from './rows';

/** A row never changes, so each is searched once however often the transcript grows. */
export function matcherOf(sought: RegExp): (row: Row) => boolean {
  const known = new WeakMap<Row, boolean>();
  return (row) => {
    const isMatch =
      known.get(row) ??
      sought.test(withoutEscapes(`${row.tool?.name ?? ''} ${row.text} ${row.result ?? ''}`));
    known.set(row, isMatch);
    return isMatch;
  };
}
