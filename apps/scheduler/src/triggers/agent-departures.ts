import { Outbox, type Transaction } from '@muster/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { handedOver } from '../launches/hand-over';
import type { Departure } from '../launches/launch';
import { Launcher } from '../launches/launcher';
import { TriggersRepository } from './triggers.repository';

/** The triggers of an agent that is gone pass to its heir, or are paused. */
@Injectable()
export class AgentDepartures implements OnModuleInit {
  constructor(
    private readonly triggers: TriggersRepository,
    private readonly launcher: Launcher,
    private readonly outbox: Outbox,
  ) {}

  onModuleInit(): void {
    this.launcher.onAgentRetired((tx, departure) => this.follow(tx, departure));
  }

  private async follow(tx: Transaction, { projectId, agentId, heirId, at }: Departure): Promise<void> {
    for (const trigger of await this.triggers.lockOfAgent(tx, projectId, agentId)) {
      const { id, name, definition, enabled, createdAt } = trigger;
      // It belongs to a new agent of the same name.
      if (createdAt > at) continue;
      const inherited = handedOver(definition, { agentId, heirId });
      if (inherited) {
        await this.triggers.save(tx, trigger, inherited, enabled, 0);
      } else if (enabled) {
        await this.triggers.save(tx, trigger, definition, false, 0);
        const reason = `Its agent "${agentId}" is gone, so it is paused. Give it another agent, and resume it.`;
        const data = { triggerId: id, name, cause: 'agent_gone', reason } as const;
        await this.outbox.add(tx, [{ type: 'trigger.cut_off', projectId, data }]);
      }
    }
  }
}
