import {
  type HttpAgent,
  type HttpInput,
  type HttpOutput,
  type Input,
  internalOperations,
  operations,
  type Output,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { BlueprintsService } from './blueprints.service';

@Controller()
export class BlueprintsController {
  constructor(private readonly blueprints: BlueprintsService) {}

  @Handles(operations.applyBlueprints)
  apply(input: Input<'applyBlueprints'>): Promise<Output<'applyBlueprints'>> {
    return this.blueprints.apply(input);
  }

  @Handles(internalOperations.listHttpAgents)
  list(input: HttpInput<'listHttpAgents'>): Promise<HttpAgent[]> {
    return this.blueprints.list(input);
  }

  @Handles(internalOperations.getHttpAgent)
  get(input: HttpInput<'getHttpAgent'>): Promise<HttpAgent> {
    return this.blueprints.get(input);
  }

  @Handles(internalOperations.createHttpAgent)
  create(input: HttpInput<'createHttpAgent'>): Promise<HttpOutput<'createHttpAgent'>> {
    return this.blueprints.create(input);
  }

  @Handles(internalOperations.updateHttpAgent)
  update(input: HttpInput<'updateHttpAgent'>): Promise<HttpOutput<'updateHttpAgent'>> {
    return this.blueprints.update(input);
  }

  @Handles(internalOperations.setHttpAgentStatus)
  setStatus(input: HttpInput<'setHttpAgentStatus'>): Promise<HttpOutput<'setHttpAgentStatus'>> {
    return this.blueprints.setStatus(input);
  }

  @Handles(internalOperations.deleteHttpAgent)
  remove(input: HttpInput<'deleteHttpAgent'>): Promise<HttpOutput<'deleteHttpAgent'>> {
    return this.blueprints.remove(input);
  }
}
