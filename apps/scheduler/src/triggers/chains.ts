import type { FeedEvent } from '@muster/contracts';

/** The ids of the triggers that fired, one because of another, to bring something about. */
export type Chain = string[];

/** What an event can have come from: ids of runs, plans and tasks. */
function causesOf(event: FeedEvent): string[] {
  const causes: (string | null | undefined)[] = [event.runId, event.planId];
  if (event.type === 'run.started' || event.type === 'run.waiting' || event.type === 'run.finished') {
    causes.push(event.data.parentRunId, event.data.labels?.taskId);
  } else if (event.type === 'task.updated') {
    causes.push(event.data.id);
  } else if ('task_id' in event.data) {
    causes.push(event.data.task_id);
  }
  return causes.filter((cause) => typeof cause === 'string');
}

/** What an event shows to have been set going. A plan's own tasks are known by their plan. */
function heirsOf(event: FeedEvent): string[] {
  if (event.type === 'task.updated') return event.planId && !event.runId ? [] : [event.data.id];
  if (event.type === 'chat_message') return event.data.runId ? [event.data.runId] : [];
  // Any other event may name a run that only touched it, and owes nothing to its chain.
  return event.type.startsWith('run.') && event.runId ? [event.runId] : [];
}

/** The keys whose stored chains are needed to follow an event. */
export function keysOf(event: FeedEvent): string[] {
  return [...causesOf(event), ...heirsOf(event)];
}

/** What is known of chains while one page of the feed is read. */
export class Chains {
  /** What must be stored. */
  readonly changes = new Map<string, Chain>();

  constructor(private readonly stored: Map<string, Chain>) {}

  /** The chain behind an event. Whatever the event shows that chain to have set going joins it. */
  follow(event: FeedEvent): Chain {
    // The longest, so that a short chain that meets a loop cannot hide it.
    const [chain = []] = causesOf(event)
      .map((cause) => this.chainOf(cause))
      .sort((one, other) => other.length - one.length);
    for (const heir of heirsOf(event))
      if (this.chainOf(heir).length < chain.length) this.changes.set(heir, chain);
    return chain;
  }

  private chainOf(key: string): Chain {
    return this.changes.get(key) ?? this.stored.get(key) ?? [];
  }
}
