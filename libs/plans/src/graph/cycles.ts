/** For each key, the keys that it waits for. Links to keys that are not in the map are ignored. */
export type Links = ReadonlyMap<string, readonly string[]>;

export function linksOf(nodes: readonly { key: string; waitsFor: readonly string[] }[]): Links {
  return new Map(nodes.map(({ key, waitsFor }) => [key, waitsFor]));
}

/** Every key, after the keys that it waits for (as far as cycles allow), and otherwise in the map's order. */
export function dependencyOrder(links: Links): string[] {
  const order: string[] = [];
  const seen = new Set<string>();
  const stack: { key?: string; rest: Iterator<string> }[] = [{ rest: links.keys() }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.rest.next();
    if (next.done) {
      stack.pop();
      if (top.key !== undefined) order.push(top.key);
    } else if (!seen.has(next.value)) {
      seen.add(next.value);
      const waitsFor = links.get(next.value);
      if (waitsFor) stack.push({ key: next.value, rest: waitsFor.values() });
    }
  }
  return order;
}

/** Groups of keys that all wait for each other (Kosaraju's algorithm), groups of one included. */
export function knotsOf(links: Links): Set<string>[] {
  const waiters = new Map<string, string[]>([...links.keys()].map((key) => [key, []]));
  for (const [key, waitsFor] of links) for (const other of waitsFor) waiters.get(other)?.push(key);

  const placed = new Set<string>();
  return dependencyOrder(links)
    .reverse()
    .flatMap((start) => {
      if (placed.has(start)) return [];
      const knot = new Set([start]);
      for (const key of knot) {
        placed.add(key);
        for (const waiter of waiters.get(key) ?? []) if (!placed.has(waiter)) knot.add(waiter);
      }
      return [knot];
    });
}

function shortestCycle(start: string, knot: ReadonlySet<string>, links: Links): string[] {
  const cameFrom = new Map<string, string | undefined>([[start, undefined]]);
  for (const key of cameFrom.keys()) {
    for (const next of links.get(key) ?? []) {
      if (next === start) {
        const cycle: string[] = [];
        for (let at: string | undefined = key; at !== undefined; at = cameFrom.get(at)) cycle.push(at);
        return cycle.reverse();
      }
      if (knot.has(next) && !cameFrom.has(next)) cameFrom.set(next, key);
    }
  }
  return [];
}

/** One cycle from each knot of the graph. Each key waits for the next, and the last for the first. */
export function findCycles(links: Links): string[][] {
  const knotOf = new Map(knotsOf(links).flatMap((knot) => [...knot].map((key) => [key, knot] as const)));
  const cycles: string[][] = [];
  for (const key of links.keys()) {
    const knot = knotOf.get(key);
    if (!knot) continue;
    for (const member of knot) knotOf.delete(member);
    const cycle = shortestCycle(key, knot, links);
    if (cycle.length > 0) cycles.push(cycle);
  }
  return cycles;
}
