import type { Feature } from '@muster/platform';
import { CoderAccess } from './coder-access';
import { FleetController } from './fleet.controller';
import { FleetEvents } from './fleet-events';
import { MusterAgents } from './muster-agents';

export const fleetFeature: Feature = {
  controllers: [FleetController],
  providers: [CoderAccess, FleetEvents, MusterAgents],
};
