import { type Agent, type Input, operations, type Page } from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { AgentSwitch } from './agent-switch';
import { AgentsService } from './agents.service';

@Controller()
export class AgentsController {
  constructor(
    private readonly agents: AgentsService,
    private readonly agentSwitch: AgentSwitch,
  ) {}

  @Handles(operations.createAgent)
  create(input: Input<'createAgent'>, request: RequestContext): Promise<Agent> {
    return this.agents.create(input, request);
  }

  @Handles(operations.updateAgent)
  update(input: Input<'updateAgent'>): Promise<Agent> {
    return this.agents.update(input);
  }

  @Handles(operations.stopAgent)
  stop(input: Input<'stopAgent'>): Promise<Agent> {
    return this.agentSwitch.setStopped(input, true);
  }

  @Handles(operations.startAgent)
  start(input: Input<'startAgent'>): Promise<Agent> {
    return this.agentSwitch.setStopped(input, false);
  }

  @Handles(operations.listAgents)
  list(input: Input<'listAgents'>): Promise<Page<Agent>> {
    return this.agents.list(input);
  }

  @Handles(operations.getAgent)
  get(input: Input<'getAgent'>): Promise<Agent> {
    return this.agents.get(input);
  }
}
