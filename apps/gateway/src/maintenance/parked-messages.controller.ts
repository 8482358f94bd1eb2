import { Bus, request } from '@muster/bus';
import {
  type Empty,
  type Input,
  operations,
  type Page,
  type ParkedMessage,
  platformOperations,
  SERVICES,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';

@Controller()
export class ParkedMessagesController {
  constructor(private readonly bus: Bus) {}

  @Handles(operations.listParkedMessages)
  async list(): Promise<Page<ParkedMessage>> {
    const lists = await Promise.all(
      SERVICES.map((name) => request(this.bus, platformOperations[name].listParked, {})),
    );
    return { items: lists.flatMap(({ items }) => items), nextCursor: null };
  }

  @Handles(operations.retryParkedMessage)
  retry({ service, messageId }: Input<'retryParkedMessage'>): Promise<Empty> {
    return request(this.bus, platformOperations[service].retryParked, { id: messageId });
  }
}
