import type { Agent, Input } from '@muster/contracts';
import { Database, Outbox } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { Matcher } from '../matching/matcher';
import { AgentsRepository } from './agents.repository';
import { AgentsService } from './agents.service';

/** Stops and starts agents. A stopped agent is given no lease, and keeps those that it has. */
@Injectable()
export class AgentSwitch {
  constructor(
    private readonly database: Database,
    private readonly repository: AgentsRepository,
    private readonly agents: AgentsService,
    private readonly matcher: Matcher,
    private readonly outbox: Outbox,
  ) {}

  setStopped({ projectId, agentId }: Input<'stopAgent'>, stopped: boolean): Promise<Agent> {
    return this.database.transaction((tx) =>
      this.matcher.matchAfter(tx, async () => {
        if (await this.repository.setStopped(tx, projectId, agentId, stopped)) {
          const type = stopped ? 'agent.stopped' : 'agent.started';
          await this.outbox.add(tx, [{ type, projectId, data: { projectId, agentId } }]);
        }
        return this.agents.get({ projectId, agentId }, tx);
      }),
    );
  }
}
