import type { Feature } from '@muster/platform';
import { JoinController } from './join.controller';
import { NatsEndpoint } from './nats-endpoint';

export const runnersFeature: Feature = { controllers: [JoinController], providers: [NatsEndpoint] };
