import { isFinished, type Task } from '@muster/contracts';
import { Background, Panel, ReactFlow, useReactFlow } from '@xyflow/react';
import { LocateFixed, Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { Button } from '../../ui/button';
import type { ViewProps } from '../view-props';
import './graph.css';
import { type Layout, layOut, NODE, type Point } from './layout';
import { Links } from './links';
import { TaskCard, type TaskNode } from './task-node';

const NODE_TYPES = { task: TaskCard };
const MIN_ZOOM = 0.3;
/** Below this, titles cannot be read, so a plan opens at its work instead of whole. */
const READABLE_ZOOM = 0.55;
const CLOSE_ZOOM = 0.8;
const MARGIN = 24;

function boundsOf({ centres }: Layout): Record<'left' | 'right' | 'top' | 'bottom', number> {
  const points = [...centres.values()];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/** The centre nearest to `wanted` from which a view of this reach shows nothing beyond the graph. */
function within(wanted: number, least: number, most: number, reach: number): number {
  if (most - least <= 2 * reach) return (least + most) / 2;
  return Math.min(most - reach, Math.max(least + reach, wanted));
}

function busiestOf(tasks: Task[]): Task | undefined {
  return (
    tasks.find(({ status }) => status === 'in-progress') ??
    tasks.find(({ status }) => status === 'failed') ??
    tasks.find(({ status }) => !isFinished(status)) ??
    tasks[0]
  );
}

function Camera({
  layout,
  tasks,
  chosen,
  frame,
}: {
  layout: Layout;
  tasks: Task[];
  chosen?: Task;
  frame: HTMLElement;
}): ReactNode {
  const flow = useReactFlow();
  const lookAt = ({ x, y }: Point, zoom: number): void =>
    void flow.setViewport({
      x: Math.round(frame.clientWidth / 2 - x * zoom),
      y: Math.round(frame.clientHeight / 2 - y * zoom),
      zoom,
    });
  const goTo = (task: Task | undefined): void => {
    const { x, y } = layout.centres.get(task?.key ?? '') ?? { x: 0, y: 0 };
    const { left, right, top, bottom } = boundsOf(layout);
    const reachOf = (screen: number, node: number): number => (screen / 2 - MARGIN) / CLOSE_ZOOM - node / 2;
    lookAt(
      {
        x: within(x, left, right, reachOf(frame.clientWidth, NODE.width)),
        y: within(y, top, bottom, reachOf(frame.clientHeight, NODE.height)),
      },
      CLOSE_ZOOM,
    );
  };
  const fit = (leastZoom: number): void => {
    const { left, right, top, bottom } = boundsOf(layout);
    const zoom = Math.min(
      1,
      (frame.clientWidth - 2 * MARGIN) / (right - left + NODE.width),
      (frame.clientHeight - 2 * MARGIN) / (bottom - top + NODE.height),
    );
    if (zoom < leastZoom) goTo(chosen ?? busiestOf(tasks));
    else lookAt({ x: (left + right) / 2, y: (top + bottom) / 2 }, zoom);
  };
  const open = useEffectEvent(() => frame.clientWidth > 0 && fit(READABLE_ZOOM));
  const hasPanel = chosen !== undefined;
  const isReady = flow.viewportInitialized;
  useEffect(() => void (isReady && open()), [isReady, hasPanel]);
  return (
    <Panel position="bottom-left" className="m-3 flex rounded-lg border bg-raised p-0.5 shadow-xs">
      <Button look="quiet" icon={Minus} label="Zoom out" onClick={() => void flow.zoomOut()} />
      <Button look="quiet" icon={Plus} label="Zoom in" onClick={() => void flow.zoomIn()} />
      <Button look="quiet" icon={Maximize} label="Fit to the screen" onClick={() => fit(MIN_ZOOM)} />
      <Button
        look="quiet"
        icon={LocateFixed}
        label="Go to the current work"
        onClick={() => goTo(busiestOf(tasks))}
      />
    </Panel>
  );
}

export function PlanGraph({ tasks, shape, chosenId, choose }: ViewProps): ReactNode {
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const layout = useMemo(() => layOut(shape), [shape]);
  const byKey = useMemo(() => new Map(tasks.map((task) => [task.key, task])), [tasks]);
  // React Flow draws a node again only if it is a new object.
  const made = useRef(new WeakMap<Task, TaskNode>());
  const nodes = useMemo(
    () =>
      tasks.map((task) => {
        const { x, y } = layout.centres.get(task.key) as Point;
        const position = { x: x - NODE.width / 2, y: y - NODE.height / 2 };
        const isChosen = task.id === chosenId;
        const old = made.current.get(task);
        if (old?.data.isChosen === isChosen && old.position.x === position.x && old.position.y === position.y)
          return old;
        // With its size and handles given, it need not be drawn to be measured.
        const node: TaskNode = {
          id: task.id,
          type: 'task',
          position,
          ...NODE,
          measured: NODE,
          handles: [],
          data: { task, isChosen, choose },
        };
        made.current.set(task, node);
        return node;
      }),
    [tasks, layout, chosenId, choose],
  );
  const chosen = tasks.find(({ id }) => id === chosenId);
  return (
    <div ref={setFrame} className="relative min-h-0 flex-1">
      <div className="absolute inset-0">
        <ReactFlow
          aria-label="Graph of tasks"
          nodes={nodes}
          nodeTypes={NODE_TYPES}
          onlyRenderVisibleElements
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          elementsSelectable={false}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          zoomOnDoubleClick={false}
          panOnScroll
          minZoom={MIN_ZOOM}
          maxZoom={1.5}
          proOptions={{ hideAttribution: true }}
        >
          <Background gap={20} />
          <Links links={layout.links} tasks={byKey} chosen={chosen?.key} />
          {frame && <Camera layout={layout} tasks={tasks} chosen={chosen} frame={frame} />}
        </ReactFlow>
      </div>
    </div>
  );
}
