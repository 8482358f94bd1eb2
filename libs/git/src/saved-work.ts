export interface SavedRefName {
  attempt: number;
  /** Keeps the work of a lost lease apart from that of its successor. */
  fence: number;
  /** The work once merged and checked, about to land. */
  isCandidate: boolean;
}

export function savedRef(prefix: string, { attempt, fence, isCandidate }: SavedRefName): string {
  return `${prefix}/attempt-${attempt}.${fence}${isCandidate ? '-merged' : ''}`;
}

/** Reads a ref under `savedWorkPrefix`. Gives undefined for one that Muster did not name. */
export function parseSavedRef(ref: string): (SavedRefName & { planId: string; taskId: string }) | undefined {
  const match = /^refs\/muster\/([^/]+)\/([^/]+)\/attempt-(\d+)\.(\d+)(-merged)?$/.exec(ref);
  if (!match) return undefined;
  const [, planId = '', taskId = '', attempt, fence, suffix] = match;
  return { planId, taskId, attempt: Number(attempt), fence: Number(fence), isCandidate: Boolean(suffix) };
}
