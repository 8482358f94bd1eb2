import type { FeedEvent } from '@muster/contracts';
import { passes } from './filter';
import type { Listening } from './triggers.repository';

/** The only projects that the event's runner serves, if it is about a runner that has such a limit. */
function projectsServed({ type, data }: FeedEvent): string[] | null | undefined {
  type Served = { projects?: string[] | null };
  if (type === 'runner.connected' || type === 'runner.disconnected') return (data as Served).projects;
  if (type === 'agent_connected' || type === 'agent_disconnected') return (data.metadata as Served).projects;
  return undefined;
}

/** An event of no project is heard in all of them, and a runner's in those that it serves. */
export function isHeard({ afterSeq, projectId, eventTypes, filter }: Listening, event: FeedEvent): boolean {
  if (event.seq <= afterSeq || !eventTypes.includes(event.type)) return false;
  const projects = event.projectId ? [event.projectId] : projectsServed(event);
  return (projects?.includes(projectId) ?? true) && passes(filter, event.data);
}
