import { clockTime } from '@muster/contracts';
import { type ReactNode, useEffect, useState } from 'react';
import { useApi } from '../api/queries';
import { When } from '../ui/time';

const TYPING_PAUSE_MS = 250;

function useSettled(text: string): string {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** When a cron expression fires, as the scheduler reads it. */
export function Preview(typed: { cron: string; timezone: string }): ReactNode {
  const cron = useSettled(typed.cron.trim());
  const timezone = useSettled(typed.timezone.trim()) || undefined;
  const { data, error } = useApi('previewSchedule', cron ? { cron, timezone, count: 3 } : undefined);
  return (
    <div role="status" aria-label="Next times" className="min-h-26 rounded-md border bg-sunken px-3 py-2">
      {!cron && <p className="text-muted">The next times appear here.</p>}
      {error && <p className="text-bad wrap-anywhere">{error.message}</p>}
      {data && <p className="mb-1 font-medium">{data.description}</p>}
      {data?.next.map((at) => (
        <p key={at} className="flex justify-between gap-3 text-muted tabular-nums">
          {clockTime(at, data.timezone)}
          <When at={at} />
        </p>
      ))}
    </div>
  );
}
