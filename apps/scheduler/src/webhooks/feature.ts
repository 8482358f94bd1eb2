import { type Feature, KeySource } from '@muster/platform';
import { Courier } from './courier';
import { DeliveriesRepository } from './deliveries.repository';
import { Secrets } from './secrets';
import { WebhookTables } from './webhook-tables.migration';
import { WebhooksController } from './webhooks.controller';
import { WebhooksRepository } from './webhooks.repository';
import { WebhooksService } from './webhooks.service';

export const webhooksFeature: Feature = {
  controllers: [WebhooksController],
  providers: [Courier, DeliveriesRepository, KeySource, Secrets, WebhooksRepository, WebhooksService],
  migrations: [WebhookTables],
};
