import { type InternalInput, internalOperations } from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { RetentionRepository } from './retention.repository';

@Controller()
export class RetentionController {
  constructor(private readonly repository: RetentionRepository) {}

  @Handles(internalOperations.findRecentWork)
  async findRecent(input: InternalInput<'findRecentWork'>): Promise<{ ids: string[] }> {
    return { ids: await this.repository.findRecent(input) };
  }
}
