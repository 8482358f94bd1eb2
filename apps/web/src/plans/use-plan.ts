import type { Plan, PlanSummary, Task } from '@muster/contracts';
import { useQuery } from '@tanstack/react-query';
import { useMemo, useRef, useState } from 'react';
import { useFeed } from '../api/feed';
import { ask } from '../api/queries';
import { type Heard, newerOf, withHeard } from './live-plan';

const GATHER_MS = 250;

/** Reads a plan and then applies its events, because a large one is too much to read again after each. */
export function usePlan(
  projectId: string,
  planId: string,
): { data: Plan | undefined; error: Error | null; refetch: () => unknown } {
  const {
    data: read,
    error,
    refetch,
  } = useQuery({
    queryKey: ['livePlan', { projectId, planId }],
    queryFn: ({ signal }) => ask('getPlan', { projectId, planId }, { signal }),
    refetchInterval: 60_000,
  });
  const [heard, setHeard] = useState<Heard>({ tasks: new Map() });
  const inbox = useRef<{ plan?: PlanSummary; tasks: Map<string, Task>; isDue?: boolean }>({
    tasks: new Map(),
  });
  useFeed((event) => {
    const box = inbox.current;
    if (event.planId !== planId) return;
    if (event.type === 'task.updated')
      box.tasks.set(event.data.id, newerOf(box.tasks.get(event.data.id), event.data));
    else if (event.type === 'plan.updated') box.plan = newerOf(box.plan, event.data);
    else return;
    if (box.isDue) return;
    box.isDue = true;
    setTimeout(() => {
      box.isDue = false;
      setHeard({ plan: box.plan, tasks: new Map(box.tasks) });
    }, GATHER_MS);
  });
  return { data: useMemo(() => read && withHeard(read, heard), [read, heard]), error, refetch };
}
