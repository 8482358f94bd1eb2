import type { MusterClient } from '@muster/client';
import { isFinished } from '@muster/contracts';

export const PROJECT = 'scale';
const keyOf = (index: number): string => `t${index}`;

/** For each shape of plan, the tasks that the one at `index` waits for. */
export const SHAPES: Record<string, (index: number, size: number) => number[]> = {
  chain: (index) => (index === 0 ? [] : [index - 1]),
  'fan-out': (index) => (index === 0 ? [] : [0]),
  'fan-in': (index, size) => (index === size - 1 ? [...Array(index).keys()] : []),
};

/** Follows the feed from its start, as one watcher would, until something ends that way. */
async function awaitEnd(
  client: MusterClient,
  type: 'plan.updated' | 'run.finished',
  onTask?: () => void,
): Promise<void> {
  for await (const event of client.events({ projectId: PROJECT, after: 0 })) {
    if (event.type === 'task.updated' && event.data.status === 'completed') onTask?.();
    if (event.type !== type) continue;
    const ending = event.type === 'plan.updated' ? event.data : event.data.outcome;
    if (ending.status === 'completed') return;
    if (isFinished(ending.status)) throw new Error(`It did not complete: ${JSON.stringify(ending)}`);
  }
}

export async function runPlan(
  client: MusterClient,
  shape: string,
  size: number,
  onTask: () => void,
): Promise<void> {
  const tasks = Array.from({ length: size }, (_, index) => ({
    id: keyOf(index),
    command: 'true',
    dependsOn: SHAPES[shape](index, size).map(keyOf),
  }));
  await client.createPlan({ projectId: PROJECT, plan: { tasks } });
  await awaitEnd(client, 'plan.updated', onTask);
}

export async function print(client: MusterClient, megabytes: number): Promise<void> {
  const lines = "seq -f 'Compiled the module src/part-%.0f.ts, and found nothing to warn of' 1e9";
  const command = `${lines} | head -c ${megabytes * 1e6}`;
  await client.createRun({ projectId: PROJECT, command, timeout: '2h' });
  await awaitEnd(client, 'run.finished');
}
