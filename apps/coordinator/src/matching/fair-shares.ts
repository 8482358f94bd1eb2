export interface Share {
  projectId: string;
  /** The slots that its runs hold. */
  running: number;
}

/**
 * Offers candidates to `take`, project by project: each turn goes to the one that holds the fewest slots, and among
 * equals to the one that has waited longest. `shares` come with the longest wait first, and each project's candidates
 * in their own order. Gives the projects that got something, the last served last.
 */
export function shareOut<Candidate>(
  shares: readonly Share[],
  candidates: ReadonlyMap<string, readonly Candidate[]>,
  take: (candidate: Candidate) => boolean,
): string[] {
  let line = shares.map((share) => ({
    ...share,
    waiting: (candidates.get(share.projectId) ?? []).toReversed(),
  }));
  const served = new Set<string>();
  while ((line = line.filter(({ waiting }) => waiting.length > 0)).length > 0) {
    const next = line.reduce((best, share) => (share.running < best.running ? share : best));
    if (!take(next.waiting.pop() as Candidate)) continue;
    next.running += 1;
    line = [...line.filter((share) => share !== next), next];
    served.delete(next.projectId);
    served.add(next.projectId);
  }
  return [...served];
}
