import { internalOperations, type MusterEvent, type OutputOf } from '@muster/contracts';
import { Handles, OnEvents, Outbox, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository';
import { Matcher } from '../matching/matcher';
import { commonBoss } from './common-boss';
import { DecisionsService } from './decisions.service';
import { type DiscussionCall, DiscussionCalls } from './discussion-calls';

@Controller()
export class DiscussionsController {
  constructor(
    private readonly calls: DiscussionCalls,
    private readonly decisions: DecisionsService,
    private readonly agents: AgentsRepository,
    private readonly matcher: Matcher,
    private readonly outbox: Outbox,
  ) {}

  @Handles(internalOperations.awaitDiscussion)
  async await(call: DiscussionCall): Promise<OutputOf<typeof internalOperations.awaitDiscussion>> {
    return { ended: await this.calls.await(call) };
  }

  @OnEvents('discussion.ended')
  async followEndings(tx: Transaction, events: MusterEvent<'discussion.ended'>[]): Promise<void> {
    for (const { data } of events) await this.decisions.keep(tx, data);
    await this.matcher.matchAfter(tx, async () => {
      for (const { data } of events) await this.calls.answer(tx, data);
    });
  }

  @OnEvents('discussion.boss_wanted')
  async findBosses(tx: Transaction, events: MusterEvent<'discussion.boss_wanted'>[]): Promise<void> {
    for (const { id, projectId, agents } of events.map(({ data }) => data)) {
      const boss = commonBoss(await this.agents.bosses(tx, projectId), agents);
      await this.outbox.add(tx, [{ type: 'discussion.boss_found', projectId, data: { id, boss } }]);
    }
  }
}
