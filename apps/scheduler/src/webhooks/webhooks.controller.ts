import {
  type Empty,
  type Input,
  internalOperations,
  type NewWebhook,
  operations,
  type Output,
  type OutputOf,
  type Page,
  type Webhook,
  type WebhookDelivery,
} from '@muster/contracts';
import { Database, Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { Secrets } from './secrets';
import { WebhooksRepository } from './webhooks.repository';
import { WebhooksService } from './webhooks.service';

@Controller()
export class WebhooksController {
  constructor(
    private readonly database: Database,
    private readonly repository: WebhooksRepository,
    private readonly webhooks: WebhooksService,
    private readonly secrets: Secrets,
  ) {}

  @Handles(internalOperations.storeWebhook)
  create(input: NewWebhook, request: RequestContext): Promise<Output<'createWebhook'>> {
    return this.webhooks.create(input, request);
  }

  @Handles(operations.listWebhooks)
  list({ cursor, limit }: Input<'listWebhooks'>): Promise<Page<Webhook>> {
    return this.repository.list(this.database, cursor, limit);
  }

  @Handles(operations.updateWebhook)
  update(input: Input<'updateWebhook'>): Promise<Webhook> {
    return this.webhooks.update(input);
  }

  @Handles(operations.removeWebhook)
  async remove({ name }: Input<'removeWebhook'>): Promise<Empty> {
    await this.webhooks.remove(name);
    return {};
  }

  @Handles(operations.testWebhook)
  test({ name }: Input<'testWebhook'>): Promise<WebhookDelivery> {
    return this.webhooks.test(name);
  }

  @Handles(operations.listWebhookDeliveries)
  listDeliveries(input: Input<'listWebhookDeliveries'>): Promise<Page<WebhookDelivery>> {
    return this.webhooks.listDeliveries(input);
  }

  @Handles(operations.retryWebhookDelivery)
  retry(input: Input<'retryWebhookDelivery'>): Promise<WebhookDelivery> {
    return this.webhooks.retry(input);
  }

  @Handles(operations.getAllowedRanges)
  async getAllowed(): Promise<Output<'getAllowedRanges'>> {
    return { ranges: await this.repository.allowedRanges(this.database) };
  }

  @Handles(operations.setAllowedRanges)
  async setAllowed(input: Input<'setAllowedRanges'>): Promise<Output<'setAllowedRanges'>> {
    const ranges = [...new Set(input.ranges)];
    await this.repository.allow(this.database, ranges);
    return { ranges };
  }

  @Handles(internalOperations.resealWebhookSecrets)
  reseal(): Promise<OutputOf<typeof internalOperations.resealWebhookSecrets>> {
    return this.secrets.reseal();
  }
}
