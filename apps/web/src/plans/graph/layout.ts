import { Graph, layout } from '@dagrejs/dagre';
import { groupBy } from '@muster/contracts';
import { type Shape, withoutShortcuts } from '../shape';

export const NODE = { width: 232, height: 64 };
const GAP = { x: 28, y: 56 };
/** Dagre's time grows with links and the rows that they cross, and a browser waits for it. */
const DAGRE_LIMIT = 300;
const MAX_IN_ROW = 40;

export interface Point {
  x: number;
  y: number;
}
export interface Link {
  from: string;
  to: string;
  points: Point[];
}
export interface Layout {
  /** Of each node's centre. */
  centres: Map<string, Point>;
  links: Link[];
}

function ranksOf(shape: Shape): Map<string, number> {
  const ranks = new Map<string, number>();
  for (const [key, before] of shape)
    ranks.set(
      key,
      before.reduce((rank, other) => Math.max(rank, (ranks.get(other) ?? 0) + 1), 0),
    );
  return ranks;
}

/** In linear time: a row for each rank, in which a node goes near what it waits for. A long row wraps. */
function inRows(shape: Shape, ranks: Map<string, number>): Map<string, Point> {
  const centres = new Map<string, Point>();
  let y = 0;
  for (const keys of groupBy(shape.keys(), (key) => ranks.get(key)).values()) {
    const pullOf = (before: string[] = []): number =>
      before.reduce((sum, other) => sum + (centres.get(other)?.x ?? 0), 0) / (before.length || 1);
    const sorted = keys.map((key) => ({ key, pull: pullOf(shape.get(key)) })).sort((a, b) => a.pull - b.pull);
    const columns = keys.length > MAX_IN_ROW ? Math.ceil(Math.sqrt(keys.length) / 2) : keys.length;
    const step = NODE.height + GAP.x;
    sorted.forEach(({ key }, index) =>
      centres.set(key, {
        x: ((index % columns) - (columns - 1) / 2) * (NODE.width + GAP.x),
        y: y + Math.floor(index / columns) * step,
      }),
    );
    y += Math.ceil(keys.length / columns) * step + GAP.y - GAP.x;
  }
  return centres;
}

/** In a wrapped row a link keeps between the columns, or it would seem to come from the node above. */
function guttersOf(
  centres: Map<string, Point>,
  ranks: Map<string, number>,
): (from: string, to: string) => Point[] {
  const rows = groupBy(centres, ([key]) => ranks.get(key));
  const placeOf = (key: string): Point & { gutter: number; first: number; last: number } => {
    const { x, y } = centres.get(key) as Point;
    const row = rows.get(ranks.get(key)) ?? [];
    return {
      x,
      y,
      gutter: x - (NODE.width + GAP.x) / 2,
      first: row[0]?.[1].y ?? y,
      last: row.at(-1)?.[1].y ?? y,
    };
  };
  const half = NODE.height / 2;
  return (from, to) => {
    const [start, end] = [placeOf(from), placeOf(to)];
    const out = start.y < start.last ? [start.y + half + GAP.x, start.last + half] : [];
    const into = end.y > end.first ? [end.first - half, end.y - half - GAP.x + 8] : [];
    return [...out.map((y) => ({ x: start.gutter, y })), ...into.map((y) => ({ x: end.gutter, y }))];
  };
}

export function layOut(whole: Shape): Layout {
  const shape = withoutShortcuts(whole);
  const ranks = ranksOf(shape);
  const pairs = [...shape].flatMap(([to, before]) => before.map((from) => ({ from, to })));
  const joined = (centres: Map<string, Point>, bendsOf: (from: string, to: string) => Point[]): Layout => {
    const edgeOf = (key: string, side: number): Point => {
      const { x, y } = centres.get(key) as Point;
      return { x, y: y + (side * NODE.height) / 2 };
    };
    return {
      centres,
      links: pairs.map(({ from, to }) => ({
        from,
        to,
        points: [edgeOf(from, 1), ...bendsOf(from, to), edgeOf(to, -1)],
      })),
    };
  };
  const effort = pairs.reduce(
    (sum, { from, to }) => sum + (ranks.get(to) ?? 0) - (ranks.get(from) ?? 0),
    shape.size,
  );
  if (effort > DAGRE_LIMIT || (pairs.length === 0 && shape.size > MAX_IN_ROW)) {
    const centres = inRows(shape, ranks);
    return joined(centres, guttersOf(centres, ranks));
  }

  // A key may be any text, such as "constructor", and dagre keeps its nodes in plain objects.
  const ids = new Map([...shape.keys()].map((key, index) => [key, `n${index}`]));
  const idOf = (key: string): string => ids.get(key) as string;
  const graph = new Graph().setGraph({ nodesep: GAP.x, ranksep: GAP.y });
  for (const id of ids.values()) graph.setNode(id, { ...NODE });
  for (const { from, to } of pairs) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);
  return joined(new Map([...ids].map(([key, id]) => [key, graph.node(id) as Point])), (from, to) =>
    // Every other point is in a row that the link passes through.
    (graph.edge(idOf(from), idOf(to)) as { points: Point[] }).points
      .slice(2, -2)
      .filter((_, index) => index % 2 === 0)
      .flatMap(({ x, y }) => [
        { x, y: y - NODE.height / 2 },
        { x, y: y + NODE.height / 2 },
      ]),
  );
}

/** SVG path data that leaves and arrives vertically, with an arrowhead. */
export function curveOf({ points }: Link): string {
  const steps = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    if (!last) return `M${x} ${y}`;
    const middle = (last.y + y - 10) / 2;
    return `C${last.x} ${middle + 6} ${x} ${middle - 6} ${x} ${y - 10}v6`;
  });
  return `${steps.join('')}m-3.5 -4l3.5 4l3.5 -4`;
}
