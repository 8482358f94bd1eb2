import { TASK_STATUSES } from '@muster/contracts';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { Asked } from '../api/queries';
import { buttonClasses } from '../ui/button';
import { Select } from '../ui/form';
import { SearchBox } from '../ui/search-box';
import { sentenceCase } from '../ui/status';
import type { CardContext } from './card';
import { PAGE_SIZE } from './lanes';

/** No agent's id begins with a dash. */
const NOBODY = '-';
const POOL = 'pool';

interface Filters {
  query: Omit<Asked<'getBoard'>, 'projectId'>;
  page: number;
  isFiltered: boolean;
}

export function useFilters(): Filters {
  const { q, assignee, plan, status, page: asked } = useSearch({ strict: false });
  const page = Math.max(1, Math.trunc(Number(asked)) || 1);
  const query = {
    q,
    ...(assignee === NOBODY ? { unassigned: true } : { assignee }),
    ...(plan === POOL ? { pool: true } : { planId: plan }),
    ...(status && { status, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE }),
  };
  return { query, page, isFiltered: Boolean(q ?? assignee ?? plan ?? status) };
}

export function FilterBar({ agentNames, planNames }: CardContext): ReactNode {
  const search = useSearch({ strict: false });
  const navigate = useNavigate();
  const set = (name: string, value: string | undefined): void =>
    void navigate({
      to: '.',
      search: (before: object) => ({ ...before, [name]: value || undefined, page: undefined }),
      replace: true,
    });
  const choice = (name: string, choices: [string, string][]): ReactNode => {
    const value = search[name] ?? '';
    const options = new Map(choices);
    if (!options.has(value)) options.set(value, value);
    return (
      <Select
        aria-label={sentenceCase(name)}
        className="max-w-44 max-sm:flex-1 max-sm:basis-24"
        value={value}
        onChange={({ target }) => set(name, target.value)}
      >
        {[...options].map(([id, label]) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </Select>
    );
  };
  return (
    <>
      <SearchBox label="Filter by title or key" value={search.q} onChange={(text) => set('q', text)} />
      {choice('assignee', [['', 'Anyone'], [NOBODY, 'Unassigned'], ...agentNames])}
      {choice('plan', [['', 'Any plan'], [POOL, 'The pool'], ...planNames])}
      {choice('status', [
        ['', 'Any status'],
        ...TASK_STATUSES.map((status): [string, string] => [status, sentenceCase(status)]),
      ])}
      {useFilters().isFiltered && (
        <Link to="." search={{}} className={buttonClasses('quiet')}>
          Clear
        </Link>
      )}
    </>
  );
}
