import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { Standings } from '../approvals/standings';
import type { AgentSupplies } from '../leases/assignment';
import type { StartedRun } from '../leases/leases.repository';
import { composeBriefing } from './briefing';
import { TeamRepository } from './team.repository';

const TEAMMATES_TOLD = 30;

@Injectable()
export class Briefings {
  constructor(
    private readonly repository: TeamRepository,
    private readonly standings: Standings,
  ) {}

  /** For a prompt that is starting. */
  async prepare(tx: Transaction, run: StartedRun): Promise<Pick<AgentSupplies, 'agent' | 'briefing'>> {
    const agent = await this.standings.agentOf(tx, run);
    const teammates = agent ? await this.repository.listAround(tx, agent, TEAMMATES_TOLD) : [];
    return { agent, briefing: composeBriefing(agent, teammates, run.project?.knowledge ?? '') };
  }
}
