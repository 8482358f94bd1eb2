import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import type { Column } from '../ui/table';

/** A row's name, over a line about it. */
export function Named({ name, children }: { name: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <p className="truncate font-medium">{name}</p>
      <p className="truncate text-xs text-muted">{children}</p>
    </>
  );
}

export function actionsColumn<Row>(buttons: (row: Row) => ReactNode): Column<Row> {
  return {
    title: 'Actions',
    isUntitled: true,
    alignsRight: true,
    cell: (row) => <div className="relative flex justify-end gap-1">{buttons(row)}</div>,
  };
}

/** For a `Select`. */
export function ProjectOptions(): ReactNode {
  return useAll('listProjects', {}).data?.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
}
