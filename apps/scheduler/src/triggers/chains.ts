import type { FeedEvent } from '@muster/contracts';

/** The ids of the triggers that fired, one because of another, to bring something about. */
export type Chain = string[];

const agentKey = (projectId: string | undefined, agentId: string): string => `agent ${projectId}/${agentId}`;

/** What an event can have come from, the most direct first: ids of runs, plans and tasks, and agents at work. */
export function causesOf(event: FeedEvent): string[] {
  const causes: (string | null | undefined)[] = [event.runId, event.planId];
  if (event.type === 'run.started' || event.type === 'run.waiting' || event.type === 'run.finished') {
    causes.push(event.data.parentRunId, event.data.labels?.taskId);
  } else if (event.type === 'task.updated') {
    const { id, attempts, createdBy, createdAt } = event.data;
    const isNew = attempts <= 1 && Date.parse(event.at) - Date.parse(createdAt) < 5000;
    causes.push(id, isNew ? agentKey(event.projectId, createdBy) : undefined);
  } else if (event.type === 'chat_message') {
    if (event.data.role === 'agent') causes.push(agentKey(event.projectId, event.data.sender));
  } else if ('task_id' in event.data) {
    causes.push(event.data.task_id);
  }
  return causes.filter((cause) => typeof cause === 'string');
}

/** What is known of chains while one page of the feed is read. */
export class Chains {
  /** What must be stored. An empty chain is one to forget. */
  readonly changes = new Map<string, Chain>();

  constructor(private readonly stored: Map<string, Chain>) {}

  /** The chain behind an event. Whatever the event shows that chain to have set going joins it. */
  follow(event: FeedEvent): Chain {
    const chain = causesOf(event)
      .map((cause) => this.chainOf(cause))
      .find(({ length }) => length > 0);
    if (!chain) return [];
    for (const heir of this.heirsOf(event))
      if (this.chainOf(heir).length === 0) this.changes.set(heir, chain);
    if ((event.type === 'run.started' || event.type === 'run.finished') && event.data.agentId)
      this.changes.set(
        agentKey(event.projectId, event.data.agentId),
        event.type === 'run.started' ? chain : [],
      );
    return chain;
  }

  private heirsOf(event: FeedEvent): string[] {
    if (event.type === 'task.updated') return event.planId ? [] : [event.data.id];
    const runId = event.type === 'chat_message' ? event.data.runId : event.runId;
    return runId ? [runId] : [];
  }

  private chainOf(key: string): Chain {
    return this.changes.get(key) ?? this.stored.get(key) ?? [];
  }
}
