import type { Feature } from '@muster/platform';
import { ApprovalTools } from './approval-tools';
import { SubAgentTools } from './sub-agent-tools';
import { TeamTools } from './team-tools';
import { TeamController } from './team.controller';

export const teamFeature: Feature = {
  controllers: [TeamController],
  providers: [ApprovalTools, SubAgentTools, TeamTools],
};
