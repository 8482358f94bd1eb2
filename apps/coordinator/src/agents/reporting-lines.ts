import { didYouMean } from '@muster/contracts';

/** What is wrong with an agent's chain of bosses, if anything. `bosses` holds every agent of the project. */
export function reportingFault(
  agentId: string,
  bosses: ReadonlyMap<string, string | null>,
): string | undefined {
  const chain = new Set([agentId]);
  for (let boss = bosses.get(agentId); boss; boss = bosses.get(boss)) {
    if (!bosses.has(boss)) return `There is no agent "${boss}".${didYouMean(boss, [...bosses.keys()])}`;
    if (chain.has(boss))
      return `Agents must not report to each other in a circle: ${[...chain, boss].join(' → ')}.`;
    chain.add(boss);
  }
  return undefined;
}
