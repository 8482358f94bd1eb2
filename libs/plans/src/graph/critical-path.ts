import type { PlanFile } from '@muster/contracts';
import { dependencyOrder, linksOf } from './cycles';
import { planGraph } from './plan-graph';

interface Chain {
  /** How many unfinished tasks it holds. */
  length: number;
  key: string;
  previous: Chain | undefined;
}

function longest(chains: Iterable<Chain | undefined>): Chain | undefined {
  let best: Chain | undefined;
  for (const chain of chains) if (chain && chain.length > (best?.length ?? 0)) best = chain;
  return best;
}

/** For each task and checkpoint, the longest chain of unfinished tasks that ends with it. */
export function longestChains(plan: PlanFile): Map<string, Chain> {
  const links = linksOf(planGraph(plan));
  const open = new Set(plan.tasks.filter(({ done }) => !done).map(({ id }) => id));
  const chains = new Map<string, Chain>();
  for (const key of dependencyOrder(links)) {
    const previous = longest((links.get(key) ?? []).map((other) => chains.get(other)));
    chains.set(key, { key, previous, length: (previous?.length ?? 0) + (open.has(key) ? 1 : 0) });
  }
  return chains;
}

/** The longest chain of unfinished tasks, in the order in which they run. No number of slots makes it shorter. */
export function criticalPath(plan: PlanFile): string[] {
  const keys: string[] = [];
  for (let chain = longest(longestChains(plan).values()); chain; chain = chain.previous) {
    if (chain.length > (chain.previous?.length ?? 0)) keys.push(chain.key);
  }
  return keys.reverse();
}
