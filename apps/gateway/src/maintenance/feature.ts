import type { Feature } from '@muster/platform';
import { MetricsRoute } from './metrics-route';
import { ParkedMessagesController } from './parked-messages.controller';
import { ProbesController } from './probes.controller';

export const maintenanceFeature: Feature = {
  controllers: [ParkedMessagesController, ProbesController],
  providers: [MetricsRoute],
};
