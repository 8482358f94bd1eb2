import type { TaskStatus } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useSearchParam } from '../api/url';
import { Button, buttonClasses } from '../ui/button';
import { sentenceCase, StatusIcon } from '../ui/status';
import { Card, type CardContext } from './card';
import type { BoardColumn } from './columns';

export const PAGE_SIZE = 60;

/** The others take room only when they have a task. */
const ALWAYS_SHOWN: TaskStatus[] = ['available', 'in-progress', 'completed'];

function Heading({ status, count }: BoardColumn): ReactNode {
  return (
    <h2 className="flex h-10 shrink-0 items-center gap-2 px-3 font-medium">
      <span aria-hidden>
        <StatusIcon status={status} />
      </span>
      {sentenceCase(status)} <span className="text-muted tabular-nums">{count.toLocaleString('en')}</span>
    </h2>
  );
}

export function Lanes({ columns, context }: { columns: BoardColumn[]; context: CardContext }): ReactNode {
  return (
    <div className="relative flex min-h-0 flex-1 gap-2 overflow-x-auto p-3 max-md:snap-x max-md:scroll-px-3">
      {columns
        .filter(({ status, count }) => count > 0 || ALWAYS_SHOWN.includes(status))
        .map((column) => (
          <section
            key={column.status}
            aria-label={sentenceCase(column.status)}
            className="flex max-w-96 min-w-52 flex-1 snap-start flex-col rounded-xl bg-sunken max-md:min-w-72"
          >
            <Heading {...column} />
            <ul className="relative flex flex-col gap-1.5 overflow-y-auto px-1.5 pb-1.5">
              {column.tasks.map((task) => (
                <Card key={task.id} task={task} {...context} />
              ))}
              {column.count === 0 && <li className="py-6 text-center text-muted">No tasks</li>}
              {column.count > column.tasks.length && (
                <li className="grid">
                  <Link
                    to="."
                    search={(search: object) => ({ ...search, status: column.status })}
                    className={buttonClasses('quiet')}
                  >
                    Show all {column.count.toLocaleString('en')}
                  </Link>
                </li>
              )}
            </ul>
          </section>
        ))}
    </div>
  );
}

/** Every task of one status, a page at a time. */
export function WholeLane({
  column,
  page,
  context,
}: {
  column: BoardColumn;
  page: number;
  context: CardContext;
}): ReactNode {
  const [, setPage] = useSearchParam('page');
  const pages = Math.max(1, Math.ceil(column.count / PAGE_SIZE));
  return (
    <section
      aria-label={sentenceCase(column.status)}
      className="m-3 flex min-h-0 flex-1 flex-col rounded-xl bg-sunken"
    >
      <Heading {...column} />
      <ul
        key={page}
        className="relative grid grid-cols-[repeat(auto-fill,minmax(15rem,1fr))] gap-1.5 overflow-y-auto px-1.5 pb-1.5"
      >
        {column.tasks.map((task) => (
          <Card key={task.id} task={task} {...context} />
        ))}
      </ul>
      {(pages > 1 || page > 1) && (
        <nav aria-label="Pages" className="mt-auto flex items-center justify-center gap-3 p-2 text-muted">
          <Button disabled={page <= 1} onClick={() => setPage(String(Math.min(page - 1, pages)))}>
            Previous
          </Button>
          Page {page} of {pages}
          <Button disabled={page >= pages} onClick={() => setPage(String(page + 1))}>
            Next
          </Button>
        </nav>
      )}
    </section>
  );
}
