import type { Action, EventData } from '@muster/contracts';

export interface LaunchOrder {
  /** An action starts once under a key, which is remembered until a week after it has ended. */
  key: string;
  projectId: string;
  source: 'schedule' | 'trigger';
  sourceId: string;
  /** Names the run or the plan in lists. */
  title: string;
  action: Action;
  /** For every process of the run or plan. It wins over the action's own. */
  env?: Record<string, string>;
  /** Text from outside. Each prompt gets it at its end, marked as data; no command ever holds it. */
  data?: { label: string; text: string };
  /** How many launches or agents in a row have led to this one. Default 0. */
  round?: number;
}

export interface Launch extends Pick<LaunchOrder, 'key' | 'projectId' | 'source' | 'sourceId'> {
  /** The id of its run or of its plan. */
  id: string;
  kind: 'run' | 'plan';
  round: number;
}

export interface LaunchEnding {
  status: 'success' | 'failed' | 'cancelled';
  output: string | null;
  error: string | null;
}

/** An agent was removed, or retired to an heir. */
export type Departure = EventData<'agent.retired'> & { at: string };

export interface Repository {
  url: string;
  defaultRef?: string;
}
