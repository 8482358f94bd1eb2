import { initialProgress, type Progress } from './progress';

/** A stopped task as it starts over: with fresh bounds and closed gates, and with who it belongs to. */
export function revived(progress: Progress): Progress {
  const { attempts, feedback, runId, stageRunId, awaitedRun, assignedTo, starts, round } = progress;
  const kept = { attempts, feedback, runId, stageRunId, awaitedRun, assignedTo, starts, round };
  const { decisions, discussion, revisions } = progress;
  const needsAgent = progress.needsAgent && !assignedTo;
  return { ...initialProgress(null), ...kept, decisions, discussion, revisions, needsAgent };
}
