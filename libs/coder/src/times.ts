import { z } from 'zod';
import type { CoderTask } from './types';

/** Coder gives times in the server's zone, with up to nine decimals. */
export const timeSchema = z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString());

function later(one: string, other: string): string {
  return one > other ? one : other;
}

/** Coder's `updated_at` is the workspace's, so it can lie after the agent's last report. The fleet wants them in order. */
export function orderedTimes(
  createdAt: string,
  updatedAt: string,
  activeAt: string | undefined,
): Pick<CoderTask, 'createdAt' | 'updatedAt' | 'lastActivityAt'> {
  const updated = later(createdAt, updatedAt);
  return { createdAt, updatedAt: updated, lastActivityAt: activeAt ? later(updated, activeAt) : null };
}
