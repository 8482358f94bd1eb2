import {
  type Agent,
  type Empty,
  type Input,
  internalOperations,
  operations,
  type Page,
  type ParsedInputOf,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { AgentsService } from './agents.service';

@Controller()
export class AgentsController {
  constructor(private readonly agents: AgentsService) {}

  @Handles(operations.createAgent)
  create(input: Input<'createAgent'>, request: RequestContext): Promise<Agent> {
    return this.agents.create(input, request);
  }

  @Handles(internalOperations.saveAgents)
  async saveAll({ projectId, agents }: ParsedInputOf<typeof internalOperations.saveAgents>): Promise<Empty> {
    await this.agents.saveAll(projectId, agents);
    return {};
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
