import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button';
import { Input } from '../../ui/form';

interface Props {
  query: string | undefined;
  onQuery: (query: string) => void;
  /** Which of the matches is shown, from 0, or -1. */
  position: number;
  count: number;
  onStep: (by: 1 | -1) => void;
}

/** The browser's own search sees only the rows that are on the screen. */
export function FindBar({ query = '', onQuery, position, count, onStep }: Props): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 items-center gap-1">
      <Input
        type="search"
        aria-label="Find in the transcript"
        placeholder="Find in the transcript"
        className="w-56"
        defaultValue={query}
        onChange={({ target }) => target.value === '' && onQuery('')}
        onKeyDown={({ key, shiftKey, currentTarget: { value } }) => {
          if (key !== 'Enter') return;
          if (value === query) onStep(shiftKey ? -1 : 1);
          else onQuery(value);
        }}
      />
      {query && (
        <>
          <span role="status" className="px-1.5 whitespace-nowrap text-muted tabular-nums">
            {count === 0 ? 'No match' : `${position + 1} of ${count.toLocaleString('en')}`}
          </span>
          <Button
            look="quiet"
            icon={ChevronUp}
            label="Previous match"
            disabled={count === 0}
            onClick={() => onStep(-1)}
          />
          <Button
            look="quiet"
            icon={ChevronDown}
            label="Next match"
            disabled={count === 0}
            onClick={() => onStep(1)}
          />
        </>
      )}
    </div>
  );
}
