import {
  type Agent,
  type AgentActivity,
  type Empty,
  type FleetHold,
  type Input,
  type InternalInput,
  internalOperations,
  type MusterEvent,
  operations,
  type Page,
} from '@muster/contracts';
import { Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Departures } from './departures';
import { FleetService } from './fleet.service';
import { Presence } from './presence';

@Controller()
export class TeamController {
  constructor(
    private readonly departures: Departures,
    private readonly presence: Presence,
    private readonly fleet: FleetService,
  ) {}

  @Handles(operations.removeAgent)
  async remove(input: Input<'removeAgent'>): Promise<Empty> {
    await this.departures.remove(input);
    return {};
  }

  @Handles(operations.retireAgent)
  retire(input: Input<'retireAgent'>): Promise<Agent> {
    return this.departures.retire(input);
  }

  @OnEvents('agent.released')
  followReleases(tx: Transaction, events: MusterEvent<'agent.released'>[]): Promise<void> {
    return this.departures.followReleases(tx, events);
  }

  @Handles(internalOperations.listAgentActivity)
  listActivity(input: InternalInput<'listAgentActivity'>): Promise<Page<AgentActivity>> {
    return this.presence.listActivity(input);
  }

  @Handles(operations.pauseFleet)
  pause(): Promise<FleetHold> {
    return this.fleet.setPaused(true);
  }

  @Handles(operations.resumeFleet)
  resume(): Promise<FleetHold> {
    return this.fleet.setPaused(false);
  }

  @Handles(operations.getFleetHold)
  readHold(): Promise<FleetHold> {
    return this.fleet.readHold();
  }
}
