import { Bus, request } from '@muster/bus';
import {
  type AgentActivity,
  type AgentInfo,
  type Heartbeat,
  type Input,
  internalOperations,
  operations,
  type Page,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { toAgentInfo, toHeartbeat } from './agent-statuses';

@Controller()
export class TeamController {
  constructor(private readonly bus: Bus) {}

  @Handles(operations.listHeartbeats)
  listHeartbeats(input: Input<'listHeartbeats'>): Promise<Page<Heartbeat>> {
    return this.list(input, toHeartbeat);
  }

  @Handles(operations.listAgentInfo)
  listAgentInfo(input: Input<'listAgentInfo'>): Promise<Page<AgentInfo>> {
    return this.list(input, toAgentInfo);
  }

  private async list<Item>(
    input: Input<'listHeartbeats'>,
    toItem: (activity: AgentActivity) => Item,
  ): Promise<Page<Item>> {
    const { items, nextCursor } = await request(this.bus, internalOperations.listAgentActivity, input);
    return { items: items.map(toItem), nextCursor };
  }
}
