import type { Feature } from '@muster/platform';
import { RunCalls } from './run-calls';
import { SessionsController } from './sessions.controller';
import { SessionsRepository } from './sessions.repository';
import { SessionsService } from './sessions.service';
import { SubAgentRescuer } from './sub-agent-rescuer';
import { SubAgentsService } from './sub-agents.service';

export const sessionsFeature: Feature = {
  controllers: [SessionsController],
  providers: [RunCalls, SessionsRepository, SessionsService, SubAgentRescuer, SubAgentsService],
};
