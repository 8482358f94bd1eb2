import { Bus } from '@muster/bus';
import {
  EVENTS,
  type EventType,
  internalOperations,
  type MusterEvent,
  type OutputOf,
  type ParsedInputOf,
  SUBJECTS,
} from '@muster/contracts';
import { Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { FeedRepository } from './feed.repository';

const PAGE_SIZE = 250;
const FEED_TYPES = (Object.keys(EVENTS) as EventType[]).filter((type) =>
  EVENTS[type].consumers.includes('history'),
);

type ReadFeed = typeof internalOperations.readFeed;

@Controller()
export class FeedController {
  constructor(
    private readonly feed: FeedRepository,
    private readonly bus: Bus,
  ) {}

  @OnEvents(...FEED_TYPES)
  async append(tx: Transaction, events: MusterEvent[]): Promise<void> {
    await this.feed.append(tx, events);
    tx.afterCommit(() => this.bus.notify(SUBJECTS.feedGrew));
  }

  @Handles(internalOperations.readFeed)
  async read({ after, ...scope }: ParsedInputOf<ReadFeed>): Promise<OutputOf<ReadFeed>> {
    const end = await this.feed.lastSeq();
    const events =
      after === undefined || after >= end ? [] : await this.feed.read(scope, after, end, PAGE_SIZE);
    const lastOfFullPage = events[PAGE_SIZE - 1];
    return { events, through: lastOfFullPage?.seq ?? end, hasMore: lastOfFullPage !== undefined };
  }
}
