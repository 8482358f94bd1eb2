import type { Feature } from '@muster/platform';
import { AgentsController } from './agents.controller';
import { AgentsRepository } from './agents.repository';
import { AgentsService } from './agents.service';

export const agentsFeature: Feature = {
  controllers: [AgentsController],
  providers: [AgentsRepository, AgentsService],
};
