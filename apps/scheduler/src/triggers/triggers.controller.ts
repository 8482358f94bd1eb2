import {
  type Empty,
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Output,
  type Page,
  type Trigger,
  type TriggerDefinition,
  type TriggerFiring,
} from '@muster/contracts';
import { Database, Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TriggerFiringsRepository } from './firings.repository';
import { HooksService, type Receipt } from './hooks.service';
import { toTrigger, TriggersRepository } from './triggers.repository';
import { type Applied, TriggersService } from './triggers.service';

@Controller()
export class TriggersController {
  constructor(
    private readonly database: Database,
    private readonly repository: TriggersRepository,
    private readonly firings: TriggerFiringsRepository,
    private readonly triggers: TriggersService,
    private readonly hooks: HooksService,
  ) {}

  @Handles(internalOperations.storeTrigger)
  create(input: Input<'createTrigger'>, request: RequestContext): Promise<Output<'createTrigger'>> {
    return this.triggers.create(input, request);
  }

  @Handles(internalOperations.applyTriggers)
  apply(input: InternalInput<'applyTriggers'>): Promise<Applied> {
    return this.triggers.apply(input);
  }

  @Handles(operations.listTriggers)
  list({ projectId, cursor, limit }: Input<'listTriggers'>): Promise<Page<Trigger>> {
    return this.repository.list(this.database, projectId, cursor, limit);
  }

  @Handles(operations.getTrigger)
  async get(address: Input<'getTrigger'>): Promise<Trigger> {
    return toTrigger(await this.triggers.get(address));
  }

  @Handles(internalOperations.readTriggerDefinition)
  async readDefinition(address: InternalInput<'readTriggerDefinition'>): Promise<TriggerDefinition> {
    return (await this.triggers.get(address)).definition;
  }

  @Handles(internalOperations.changeTrigger)
  change(input: InternalInput<'changeTrigger'>): Promise<Trigger> {
    return this.triggers.change(input);
  }

  @Handles(operations.removeTrigger)
  async remove(address: Input<'removeTrigger'>): Promise<Empty> {
    await this.triggers.remove(address);
    return {};
  }

  @Handles(operations.replaceTriggerSecret)
  replaceSecret(input: Input<'replaceTriggerSecret'>): Promise<Output<'replaceTriggerSecret'>> {
    return this.triggers.replaceSecret(input);
  }

  @Handles(operations.listTriggerFirings)
  async listFirings({
    cursor,
    limit,
    ...address
  }: Input<'listTriggerFirings'>): Promise<Page<TriggerFiring>> {
    return this.firings.list(this.database, (await this.triggers.get(address)).id, cursor, limit);
  }

  @Handles(internalOperations.receiveDelivery)
  receive(input: InternalInput<'receiveDelivery'>): Promise<Receipt> {
    return this.hooks.receive(input);
  }
}
