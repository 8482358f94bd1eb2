import type { PlanFile, PlanStatus, Submission } from '@muster/contracts';

/** What a plan's tasks share. */
export interface PlanSettings {
  origin?: Submission;
  repository?: { url: string; base?: string; branch: string; setup: string[]; copy: string[] };
  defaults: NonNullable<PlanFile['defaults']>;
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
