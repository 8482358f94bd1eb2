import { eventCursorSchema, notificationSchema, type Output } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readCursor, writeCursor } from '../../models/event-cursor';
import { stackIfAny } from '../fleet-view';
import type { FleetHost } from '../host';
import { fleetTool, waitArgument } from '../tool';

/** The longest that the API waits in one request. */
const LONGEST_REQUEST_SECONDS = 20;

type Events = Output<'waitForFleetEvents'>;

/** With a Coder of our own, the stack is asked only about its feed, and the time in Coder is kept here. */
async function eventsOfStack(
  host: FleetHost,
  cursor: string | undefined,
  wait = 0,
  signal?: AbortSignal,
): Promise<Events> {
  if (!host.own) return (await host.stack()).waitForFleetEvents({ cursor, wait }, { signal });
  const { seq, coderTime = Date.now() } = readCursor(cursor);
  const client = await stackIfAny(host);
  const answer = await (client?.waitForFleetEvents({ cursor: seq, wait, source: 'muster' }, { signal }) ??
    sleep(wait * 1000, { events: [], cursor: seq }, { signal }));
  return { events: answer.events, cursor: writeCursor({ seq: answer.cursor, coderTime }) };
}

/** The cursor that stands for this moment. */
export async function cursorOfNow(host: FleetHost): Promise<string> {
  return (await eventsOfStack(host, undefined)).cursor;
}

export const waitForEvents = fleetTool({
  name: 'wait_for_events',
  title: 'Wait for events',
  description:
    'Wait until something happens in the fleet: a task completes or fails, a plan ends, an approval waits, a runner comes or goes, or capacity or a budget runs short. Pass the cursor of each answer to the next call to miss nothing.',
  effect: 'reads',
  input: z.strictObject({
    cursor: eventCursorSchema.describe(
      'From the last answer, or from create_agent_task. Default: from now on. "0" gives past events.',
    ),
    wait_seconds: waitArgument,
  }),
  output: z.object({ events: z.array(notificationSchema), cursor: z.string() }),
  async call({ cursor: given, wait_seconds }, { host, signal: hungUp, progress }) {
    const deadline = Date.now() + wait_seconds * 1000;
    let answer = await eventsOfStack(host, given);
    if (answer.events.length > 0 || wait_seconds === 0) return answer;

    const over = new AbortController();
    const signal = AbortSignal.any([hungUp, over.signal]);
    const ofCoder = host.own?.coder.nextEvents(readCursor(answer.cursor).coderTime ?? Date.now(), signal);
    try {
      while (answer.events.length === 0 && Date.now() < deadline) {
        progress('Nothing has happened yet.');
        const wait = Math.max(0, Math.min(LONGEST_REQUEST_SECONDS, (deadline - Date.now()) / 1000));
        const { cursor } = answer;
        const fromCoder = ofCoder?.then(({ events, coderTime }) => ({
          events,
          cursor: writeCursor({ ...readCursor(cursor), coderTime }),
        }));
        answer = await Promise.race([
          eventsOfStack(host, cursor, wait, signal),
          ...(fromCoder ? [fromCoder] : []),
        ]);
        signal.throwIfAborted();
      }
      return answer;
    } finally {
      over.abort();
    }
  },
});
