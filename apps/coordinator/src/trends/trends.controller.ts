import { type Input, operations, type Output } from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TrendsRepository } from './trends.repository';

@Controller()
export class TrendsController {
  constructor(private readonly trends: TrendsRepository) {}

  @Handles(operations.listTrends)
  async list(input: Input<'listTrends'>): Promise<Output<'listTrends'>> {
    return { items: await this.trends.list(input), nextCursor: null };
  }
}
