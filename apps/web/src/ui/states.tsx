import { hasErrorCode } from '@muster/contracts';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { CloudOff, Lock, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { classes } from './classes';
import { Command } from './code';
import { TEXT, TINT, type Tone } from './tones';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What belongs here, and how it comes to be. */
  children?: ReactNode;
  /** The first step on the command line. */
  command?: string;
  /** The first step here. */
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, command, action }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-md flex-col items-center gap-4 px-4 py-12 text-center">
      <span className="rounded-xl border bg-sunken p-2.5">
        <Icon aria-hidden className="size-5 text-muted" />
      </span>
      <div>
        <p className="text-[0.9375rem] font-semibold">{title}</p>
        {children && <p className="mt-1 text-balance text-muted wrap-anywhere">{children}</p>}
      </div>
      {action}
      {command && <Command text={command} />}
    </div>
  );
}

export function Notice({
  tone = 'neutral',
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      className={classes(
        'flex items-center justify-between gap-3 rounded-md px-3 py-2',
        TINT[tone],
        TEXT[tone],
      )}
    >
      <div className="min-w-0 wrap-anywhere">{children}</div>
      {action}
    </div>
  );
}

export function Loading({ rows = 4 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="flex animate-pulse flex-col gap-4 p-4">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-4 rounded bg-hover" style={{ width: `${90 - ((row * 23) % 45)}%` }} />
      ))}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: Error; onRetry: () => unknown }): ReactNode {
  if (hasErrorCode(error, 'forbidden'))
    return (
      <Empty icon={Lock} title="Your token does not reach this">
        {error.message}
      </Empty>
    );
  if (hasErrorCode(error, 'not_found', 'invalid_input'))
    return (
      <Empty icon={SearchX} title="Not found">
        {error.message}
      </Empty>
    );
  const isDown = hasErrorCode(error, 'unavailable');
  return (
    <Empty
      icon={isDown ? CloudOff : TriangleAlert}
      title={isDown ? 'Muster is not answering' : 'This could not be shown'}
      action={<Button onClick={() => void onRetry()}>Try again</Button>}
    >
      {error.message}
    </Empty>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  /** For a list with no items. */
  empty?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** The loading, failed and empty states of a query. What has been read stays on the screen through an outage. */
export function Loaded<Data>({
  query: { data, error, refetch },
  empty,
  children,
}: LoadedProps<Data>): ReactNode {
  if (data === undefined) return error ? <Failure error={error} onRetry={refetch} /> : <Loading />;
  return empty && Array.isArray(data) && data.length === 0 ? empty : children(data);
}

export function More({ query }: { query: UseInfiniteQueryResult }): ReactNode {
  return (
    query.hasNextPage && (
      <div className="flex justify-center p-3">
        <Button isBusy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Show more
        </Button>
      </div>
    )
  );
}
