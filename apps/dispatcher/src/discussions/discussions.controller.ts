import {
  type Discussion,
  type DiscussionSummary,
  HUMAN,
  type Input,
  internalOperations,
  type MusterEvent,
  operations,
  type Page,
  type ParsedInputOf,
} from '@muster/contracts';
import { Database, Handles, OnEvents, type RequestContext, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { DiscussionsRepository } from './discussions.repository';
import { DiscussionsService } from './discussions.service';

const FOLLOWED = [
  'discussion.wanted',
  'discussion.withdrawn',
  'discussion.boss_found',
  'question.answered',
] as const;

@Controller()
export class DiscussionsController {
  constructor(
    private readonly database: Database,
    private readonly discussions: DiscussionsService,
    private readonly repository: DiscussionsRepository,
  ) {}

  @OnEvents(...FOLLOWED)
  async follow(tx: Transaction, events: MusterEvent<(typeof FOLLOWED)[number]>[]): Promise<void> {
    for (const { type, data } of events) {
      if (type === 'discussion.wanted') {
        await this.discussions.begin(tx, data);
      } else if (type === 'discussion.withdrawn') {
        await this.discussions.tell(tx, data.id, { type: 'cancel' });
      } else if (type === 'discussion.boss_found') {
        await this.discussions.tell(tx, data.id, { type: 'boss-found', boss: data.boss });
      } else {
        const id = await this.repository.endTurn(tx, data.runId);
        if (id) await this.discussions.tell(tx, id, { type: 'answered', ...data });
      }
    }
  }

  @Handles(internalOperations.startDiscussion)
  start(
    { order }: ParsedInputOf<typeof internalOperations.startDiscussion>,
    request: RequestContext,
  ): Promise<Discussion> {
    return this.discussions.start(order, request);
  }

  @Handles(operations.searchDiscussions)
  search(filter: Input<'searchDiscussions'>): Promise<Page<DiscussionSummary>> {
    return this.repository.search(this.database, filter);
  }

  @Handles(operations.getDiscussion)
  get(address: Input<'getDiscussion'>): Promise<Discussion> {
    return this.discussions.get(address);
  }

  @Handles(operations.contributeToDiscussion)
  contribute(input: Input<'contributeToDiscussion'>, request: RequestContext): Promise<Discussion> {
    const { projectId, discussionId, ...words } = input;
    const event = { type: 'contribute', by: request.actor ?? HUMAN, ...words } as const;
    return this.discussions.act({ projectId, discussionId }, event, request);
  }

  @Handles(operations.decideDiscussion)
  decide(
    { proposal, text, ...address }: Input<'decideDiscussion'>,
    request: RequestContext,
  ): Promise<Discussion> {
    return this.discussions.act(
      address,
      { type: 'decide', by: request.actor ?? HUMAN, proposal, text },
      request,
    );
  }

  @Handles(operations.cancelDiscussion)
  cancel(address: Input<'cancelDiscussion'>, request: RequestContext): Promise<Discussion> {
    return this.discussions.act(address, { type: 'cancel' }, request);
  }
}
