import { groupBy, type Task } from '@muster/contracts';
import { useViewport, ViewportPortal } from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import { curveOf, type Link } from './layout';

const CELL = 300;
const MAX_DRAWN = 300;
const STROKES = { ahead: 'stroke-line-strong', met: 'stroke-muted/60', live: 'stroke-accent' };

/** All links as three paths. An element for each is too slow for a large plan. */
export function Links({
  links,
  tasks,
  chosen,
}: {
  links: Link[];
  tasks: Map<string, Task>;
  chosen?: string;
}): ReactNode {
  const { x, y, zoom } = useViewport();
  const [left, top, right, bottom] = [-x, -y, innerWidth - x, innerHeight - y].map(
    (edge) => Math.floor(edge / zoom / CELL) * CELL,
  ) as [number, number, number, number];
  const paths = useMemo(() => {
    const endsInView = ({ points }: Link): number =>
      [points[0], points.at(-1)].filter(
        (end) => end && end.x >= left && end.x <= right + CELL && end.y >= top && end.y <= bottom + CELL,
      ).length;
    const drawn =
      links.length <= MAX_DRAWN
        ? links
        : [2, 1].flatMap((ends) => links.filter((link) => endsInView(link) === ends)).slice(0, MAX_DRAWN);
    const kinds = groupBy(drawn, ({ from, to }): keyof typeof STROKES => {
      if (chosen === undefined ? tasks.get(to)?.status === 'in-progress' : from === chosen || to === chosen)
        return 'live';
      return tasks.get(from)?.status === 'completed' ? 'met' : 'ahead';
    });
    return (['ahead', 'met', 'live'] as const).map((kind) => (
      <path key={kind} d={kinds.get(kind)?.map(curveOf).join('')} className={STROKES[kind]} />
    ));
  }, [links, tasks, chosen, left, top, right, bottom]);
  return (
    <ViewportPortal>
      <svg
        aria-hidden
        className="pointer-events-none absolute -z-1 size-px overflow-visible"
        fill="none"
        strokeWidth={1.25}
        strokeLinecap="round"
      >
        {paths}
      </svg>
    </ViewportPortal>
  );
}
