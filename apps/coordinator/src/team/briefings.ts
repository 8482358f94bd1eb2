import type { Agent } from '@muster/contracts';
import type { Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { composeBriefing } from './briefing';
import { TeamRepository } from './team.repository';

const TEAMMATES_TOLD = 30;

@Injectable()
export class Briefings {
  constructor(private readonly repository: TeamRepository) {}

  async compose(tx: Transaction, agent: Agent | undefined, knowledge: string): Promise<string> {
    return composeBriefing(
      agent,
      agent ? await this.repository.listAround(tx, agent, TEAMMATES_TOLD) : [],
      knowledge,
    );
  }
}
