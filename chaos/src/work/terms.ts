/** What the workload asks for, and the checker therefore expects. */
export const PROJECT = 'chaos';
export const PROBE_PROJECT = 'probe';
export const WORKER_LIMIT = 2;
export const BUDGET_TOKENS = 3000;
export const SCHEDULE = { id: 'tick', everySeconds: 5 };
/** The task that waits for a person. */
export const GATED_TASK = 'gated';
/** A lead hands these to its sub-agents. The last one's command is denied. */
export const JOBS = ['granted', 'refused'] as const;

export type PlanKind = 'commands' | 'merges' | 'agents' | 'spender' | 'witness' | 'canary';

export function isOfKind({ name }: { name: string }, kind: PlanKind): boolean {
  return name.startsWith(`${kind}-`);
}

/** All that an execution of a command task prints. */
export function outputOf(mark: string): string {
  return `${mark} began\n${mark} went on\n${mark} ended\n`;
}

export function markIn(output: string | undefined): string {
  return output?.split(' ')[0] ?? '';
}
