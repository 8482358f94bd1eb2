import type { ReactNode } from 'react';
import { classes } from './classes';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Takes the room that the others leave, and is cut short if that is too little. */
  grows?: boolean;
  /** Left out on a narrow screen. */
  isDetail?: boolean;
  /** For numbers and buttons. */
  alignsRight?: boolean;
  /** Only screen readers get the title. */
  isUntitled?: boolean;
}

/** For the link that opens a row. It makes the whole row its target; give a button in that row `relative`. */
export const ROW_LINK = 'font-medium after:absolute after:inset-0';

function cellClasses<Row>({ grows, isDetail, alignsRight }: Column<Row>): string {
  return classes(
    'px-3 first:pl-4 last:pr-4',
    grows ? 'w-full max-w-0 min-w-32 truncate' : 'whitespace-nowrap',
    isDetail && 'text-muted max-lg:hidden',
    alignsRight ? 'text-right tabular-nums' : 'text-left',
  );
}

interface Props<Row> {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string | number;
  columns: Column<Row>[];
}

export function Table<Row>({ label, rows, keyOf, columns }: Props<Row>): ReactNode {
  return (
    <div className="relative overflow-x-auto rounded-lg border bg-raised">
      <table aria-label={label} className="w-full">
        <thead className="bg-sunken text-xs text-muted">
          <tr className="h-8">
            {columns.map((column) => (
              <th key={column.title} scope="col" className={classes('font-medium', cellClasses(column))}>
                <span className={classes(column.isUntitled && 'sr-only')}>{column.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} className="relative h-11 border-t has-[a]:hover:bg-sunken">
              {columns.map((column) => (
                <td key={column.title} className={classes('py-1.5', cellClasses(column))}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
