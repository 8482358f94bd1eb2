import { Bus, request } from '@muster/bus';
import {
  type Caller,
  type EventNotification,
  type FeedEvent,
  FLEET_LIMITS,
  hasErrorCode,
  type Input,
  internalOperations,
  isNotificationType,
  operations,
  type Output,
  reaches,
  SUBJECTS,
} from '@muster/contracts';
import { type CoderEvents, readCursor, writeCursor } from '@muster/fleet';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Bell } from '../feed/bell';
import { CoderAccess } from './coder-access';

/** Bounds one request's search through events that are not notifications. */
const MOST_PAGES = 200;

type Events = Output<'waitForFleetEvents'>;

/** The feed's notifications for a caller that cannot hold a stream open. */
@Injectable()
export class FleetEvents implements OnModuleDestroy {
  private readonly closing = new AbortController();

  constructor(
    private readonly bus: Bus,
    private readonly coder: CoderAccess,
  ) {}

  onModuleDestroy(): void {
    this.closing.abort();
  }

  async wait(caller: Caller, { cursor, wait, source }: Input<'waitForFleetEvents'>): Promise<Events> {
    const deadline = Date.now() + wait * 1000;
    const [bell, over] = [new Bell(), new AbortController()];
    const signal = AbortSignal.any([over.signal, this.closing.signal]);
    signal.addEventListener('abort', () => bell.ring());
    const stopListening = this.bus.listen(SUBJECTS.feedGrew, () => bell.ring());
    const { seq, coderTime = Date.now() } = readCursor(cursor);
    const coder = source ? undefined : this.coder.visibleTo(caller);
    let ofCoder: CoderEvents | undefined = coder && { events: [], coderTime };
    if (wait > 0) {
      void coder?.nextEvents(coderTime, signal).then((found) => {
        ofCoder = found;
        bell.ring();
      });
    }
    try {
      let after = seq ?? String((await request(this.bus, internalOperations.readFeed, {})).through);
      for (;;) {
        const answer = await this.read(caller, Number(after));
        const events = [...answer.events, ...(ofCoder?.events ?? [])];
        if (events.length > 0 || Date.now() >= deadline || signal.aborted)
          return { events, cursor: writeCursor({ seq: answer.cursor, coderTime: ofCoder?.coderTime }) };
        after = answer.cursor;
        await bell.wait(deadline - Date.now());
      }
    } finally {
      stopListening();
      over.abort();
    }
  }

  private async read(caller: Caller, after: number): Promise<Events> {
    const found: FeedEvent[] = [];
    for (let pages = 0; pages < MOST_PAGES && found.length < FLEET_LIMITS.eventsPerAnswer; pages++) {
      const page = await request(this.bus, internalOperations.readFeed, { after });
      found.push(
        ...page.events.filter(
          ({ type, projectId }) => isNotificationType(type) && reaches(caller, projectId),
        ),
      );
      after = page.through;
      if (!page.hasMore) break;
    }
    const spare = found[FLEET_LIMITS.eventsPerAnswer];
    const events = await Promise.all(
      found.slice(0, FLEET_LIMITS.eventsPerAnswer).map((one) => this.inFleetTerms(one)),
    );
    return { events, cursor: String(spare ? spare.seq - 1 : after) };
  }

  /** The feed names an agent by its id in its project, and the fleet by its UUID. */
  private async inFleetTerms({ data, projectId, planId }: FeedEvent): Promise<EventNotification> {
    const { agent_id: agentId, metadata, ...notification } = data as EventNotification;
    const scope = { projectId, planId, ...metadata };
    if (!projectId || !agentId) return { ...notification, agent_id: agentId, metadata: scope };
    const agent = await request(this.bus, operations.getAgent, { projectId, agentId }).catch(
      (error: unknown) => {
        if (!hasErrorCode(error, 'not_found')) throw error;
      },
    );
    return { ...notification, agent_id: agent?.uuid ?? null, metadata: { ...scope, agent: agentId } };
  }
}
