import { isFinished, type PlanStatus } from '@muster/contracts';
import type { PlanRecord } from './plan-record';

/** Whether the plan has any task in each of these states. */
export interface Tally {
  active: boolean;
  failed: boolean;
  /** Blocked or cancelled. */
  undone: boolean;
}

/** A plan ends when no task can move any more. */
export function planStatusFor(
  { status, cancelRequested }: Pick<PlanRecord, 'status' | 'cancelRequested'>,
  { active, failed, undone }: Tally,
): PlanStatus {
  if (active) return isFinished(status) ? 'running' : status;
  if (!failed && !undone) return 'completed';
  return failed && !cancelRequested ? 'failed' : 'cancelled';
}
