import type { PlanFile, PlanStatus, Submission } from '@muster/contracts';
import { createHash } from 'node:crypto';

/** What a plan's tasks share. */
export interface PlanSettings {
  origin?: Submission;
  repository?: { url: string; base?: string; branch: string; setup: string[]; copy: string[] };
  defaults: NonNullable<PlanFile['defaults']>;
  budget?: PlanFile['budget'];
  /** The plan's own checks. */
  checks?: string[];
  /** What repairs a red checkpoint. */
  repairer?: { command: string } | { agent?: string };
}

export interface PlanRecord {
  id: string;
  projectId: string;
  name: string;
  settings: PlanSettings;
  file: string | null;
  /** Names the repository and branch. Plans with the same name here share one queue, and one lock. */
  mergeQueue: string | null;
  status: PlanStatus;
  cancelRequested: boolean;
}

export function poolIdOf(projectId: string): string {
  const digits = createHash('sha256').update(`pool ${projectId}`).digest('hex');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export function isPool({ id, projectId }: Pick<PlanRecord, 'id' | 'projectId'>): boolean {
  return id === poolIdOf(projectId);
}

/** Tasks outside any plan belong to one that never ends and is never shown. It gives them a lock and a merge queue. */
export function poolOf(projectId: string): PlanRecord {
  const id = poolIdOf(projectId);
  const unset = { settings: { defaults: {} }, file: null, cancelRequested: false };
  return { id, projectId, name: 'pool', mergeQueue: id, status: 'running', ...unset };
}
