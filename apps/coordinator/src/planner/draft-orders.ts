import {
  isLocalRepository,
  lineOf,
  MusterError,
  PRIORITIES,
  type Project,
  submissionFaults,
  toFault,
  type Work,
  workspaceOffBase,
} from '@muster/contracts';
import type { StoredRun } from '../runs/run-row';
import { firstOfSession, runBeside } from '../sessions/follow-on-runs';
import type { Brief, DraftOrder } from './brief';

const titleOf = ({ description }: Brief): string => `Plan: ${lineOf(description, 200)}`;

/** The planner reads what the plan would start from. A person waits for it, so it goes before other work. */
export function orderInProject(id: string, work: Work, brief: Brief, project: Project): DraftOrder {
  const { origin, budget, settings } = brief;
  const { gitConfig } = project;
  const url = brief.repo ?? gitConfig?.url;
  const faults = submissionFaults({ repo: url, base: brief.base, tasks: [] });
  if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
  const defaultRef = brief.base ?? (url === gitConfig?.url ? gitConfig?.defaultRef : undefined);
  return {
    ...{ id, projectId: project.id, work, brief, origin, budget },
    title: titleOf(brief),
    priority: PRIORITIES.urgent,
    demands: {
      hostname: url && isLocalRepository(url) ? origin?.hostname : undefined,
      tags: settings?.defaults?.tags,
    },
    workspace: url ? workspaceOffBase(id, { url, defaultRef }, 'Draft a plan') : undefined,
  };
}

/** As a sub-agent of `parent`, so that it reads that run's files and spends from its budgets. */
export function orderUnder(
  id: string,
  work: Work,
  brief: Brief,
  parent: StoredRun,
  startFrom?: string,
): DraftOrder {
  const { workspace, ...order } = runBeside(parent, id, work, startFrom);
  return {
    ...order,
    brief,
    title: titleOf(brief),
    continues: true,
    // It runs nothing, so its worktree needs no preparing.
    workspace: workspace && { ...workspace, setup: [], copy: [] },
    lineage: {
      ...firstOfSession(id),
      isSubAgent: true,
      parentRunId: parent.id,
      planId: parent.planId ?? undefined,
      taskId: parent.taskId ?? undefined,
    },
  };
}
