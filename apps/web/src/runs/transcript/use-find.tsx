import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useMemo, useState } from 'react';
import { useSearchParam } from '../../api/url';
import { patternOf } from '../sought';
import { FindBar } from './find-bar';
import { matcherOf } from './matches';
import type { Row } from './rows';

interface Find {
  sought: RegExp | undefined;
  /** The row to show. */
  found: Row | undefined;
  bar: ReactNode;
}

/** `?q=` is what is sought. `?at=` is the time of the entry that a search of all transcripts found. */
export function useFind(rows: Row[]): Find {
  const [query] = useSearchParam('q');
  const [at] = useSearchParam('at');
  const navigate = useNavigate();
  const [chosen, choose] = useState<{ query?: string; key: number }>();
  const sought = useMemo(() => patternOf(query), [query]);
  const isMatch = useMemo(() => sought && matcherOf(sought), [sought]);
  const matches = useMemo(() => (isMatch ? rows.filter(isMatch) : []), [rows, isMatch]);

  const position = matches.findIndex((row) =>
    chosen && chosen.query === query ? row.key >= chosen.key : !at || row.at >= at,
  );
  const step = (by: number): void => {
    const next = matches.at((position + by) % matches.length);
    if (next) choose({ query, key: next.key });
  };
  const ask = (q: string): void =>
    void navigate({ to: '.', search: (search: object) => ({ ...search, q, at: undefined }), replace: true });
  const bar = (
    <FindBar query={query} onQuery={ask} position={position} count={matches.length} onStep={step} />
  );
  return { sought, found: matches[position], bar };
}
