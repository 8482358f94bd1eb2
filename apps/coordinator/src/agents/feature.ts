import type { Feature } from '@muster/platform';
import { AgentSwitch } from './agent-switch';
import { AgentsController } from './agents.controller';
import { AgentsRepository } from './agents.repository';
import { AgentsService } from './agents.service';
import { StoppedAgents } from './stopped-agents.migration';

export const agentsFeature: Feature = {
  controllers: [AgentsController],
  providers: [AgentsRepository, AgentsService, AgentSwitch],
  migrations: [StoppedAgents],
};
