/** The nearest agent that is, or stands above, each of these. `bosses` says to whom each agent reports. */
export function commonBoss(bosses: Map<string, string | null>, agents: string[]): string | null {
  const [first = [], ...others] = agents.map((agent) => {
    const line = new Set<string>();
    for (let at: string | null | undefined = agent; at && !line.has(at); at = bosses.get(at)) line.add(at);
    return line;
  });
  return [...first].find((candidate) => others.every((line) => line.has(candidate))) ?? null;
}
