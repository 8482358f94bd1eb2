import { Bus, request } from '@muster/bus';
import { type FeedEvent, internalOperations, SUBJECTS } from '@muster/contracts';
import { Database, Loops, pause, type Transaction } from '@muster/platform';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { FeedCursorRepository } from './feed-cursor.repository';

/** In case the word that the feed has grown is lost, or another replica has saved a trigger. */
const LOOK_AGAIN_MS = 3000;
/** Lets a burst of events travel as one page. */
const READ_SPACING_MS = 25;
/** Each webhook gets a copy of what one transaction deals with. */
const STEP_BYTES = 500_000;

type Listener<Result = void> = (tx: Transaction, events: FeedEvent[]) => Promise<Result>;

/** The first events of a page, and at least one. */
function stepOf(events: FeedEvent[]): FeedEvent[] {
  let bytes = 0;
  const over = events.findIndex((event) => (bytes += Buffer.byteLength(JSON.stringify(event))) > STEP_BYTES);
  return over < 0 ? events : events.slice(0, Math.max(over, 1));
}

/**
 * Follows history's feed while a trigger or a webhook listens. The cursor moves in the transaction that acts on
 * the events, so each is acted on once, whichever replica gets to it.
 */
@Injectable()
export class FeedFollower implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly listeners: Listener[] = [];
  private readonly stopping = new AbortController();
  private woken = new AbortController();
  private isWanted = false;
  private pacer?: Listener<number>;

  constructor(
    private readonly database: Database,
    private readonly cursor: FeedCursorRepository,
    private readonly bus: Bus,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.bus.listen(SUBJECTS.feedGrew, () => this.isWanted && this.wake());
    this.loops.every(READ_SPACING_MS, 'follow the feed', async () => {
      let hasMore = false;
      this.woken = new AbortController();
      try {
        hasMore = await this.advance();
      } finally {
        if (!hasMore && !this.stopping.signal.aborted) await pause(LOOK_AGAIN_MS, this.woken.signal);
      }
    });
  }

  onModuleDestroy(): void {
    this.stopping.abort();
    this.wake();
  }

  /** `listener` gets each event once, in order. Call this in `onModuleInit`. */
  onEvents(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** `pacer` hears first, and gives how many of the events it is done with. The rest wait for the next transaction. */
  paceBy(pacer: Listener<number>): void {
    this.pacer = pacer;
  }

  wake(): void {
    this.woken.abort();
  }

  async endOfFeed(): Promise<number> {
    return (await request(this.bus, internalOperations.readFeed, {})).through;
  }

  /** Deals with one page, or with the start of it. Gives whether there is more to read. */
  async advance(): Promise<boolean> {
    const { seq, wantedAfter } = await this.cursor.read(this.database);
    this.isWanted = wantedAfter !== null;
    if (wantedAfter === null) return false;
    const after = Math.max(seq, wantedAfter);
    const { events, through, hasMore } = await request(this.bus, internalOperations.readFeed, { after });
    if (events.length === 0) return false;
    return this.database.transaction(async (tx) => {
      if (!(await this.cursor.move(tx, seq, through))) return true;
      const step = stepOf(events);
      const handled = step.slice(0, await this.pacer?.(tx, step));
      for (const listener of this.listeners) await listener(tx, handled);
      if (handled.length === events.length) return hasMore;
      await this.cursor.move(tx, through, handled.at(-1)?.seq ?? after);
      return true;
    });
  }
}
