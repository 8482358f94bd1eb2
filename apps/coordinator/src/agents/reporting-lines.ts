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

/** An agent's boss, then that one's boss, and so on to the top. */
export function chainAbove(agentId: string, bosses: ReadonlyMap<string, string | null>): string[] {
  const chain: string[] = [];
  for (let boss = bosses.get(agentId); boss; boss = bosses.get(boss)) chain.push(boss);
  return chain;
}

/** Who gets which boss when an agent leaves. An heir from below it moves up into its place. */
export function bossesAfterLeaving(
  agentId: string,
  heirId: string | null,
  bosses: ReadonlyMap<string, string | null>,
): Map<string, string | null> {
  const changes = new Map([...bosses].filter(([, boss]) => boss === agentId).map(([id]) => [id, heirId]));
  if (heirId && chainAbove(heirId, bosses).includes(agentId))
    changes.set(heirId, bosses.get(agentId) ?? null);
  return changes;
}
