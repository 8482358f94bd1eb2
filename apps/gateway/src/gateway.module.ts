import { moduleOf } from '@muster/platform';
import { Module } from '@nestjs/common';
import { a2aFeature } from './a2a/feature';
import { coderFeature } from './coder/feature';
import { dashboardFeature } from './dashboard/feature';
import { discussionsFeature } from './discussions/feature';
import { feedFeature } from './feed/feature';
import { fleetFeature } from './fleet/feature';
import { httpFeature } from './http/feature';
import { httpRunnersFeature } from './http-runners/feature';
import { knowledgeFeature } from './knowledge/feature';
import { maintenanceFeature } from './maintenance/feature';
import { mcpFeature } from './mcp/feature';
import { plannerFeature } from './planner/feature';
import { plansFeature } from './plans/feature';
import { publishingFeature } from './publishing/feature';
import { runnersFeature } from './runners/feature';
import { schedulesFeature } from './schedules/feature';
import { tasksFeature } from './tasks/feature';
import { teamFeature } from './team/feature';
import { tokensFeature } from './tokens/feature';
import { transcriptsFeature } from './transcripts/feature';
import { triggersFeature } from './triggers/feature';

export const features = [
  a2aFeature,
  coderFeature,
  dashboardFeature,
  discussionsFeature,
  feedFeature,
  fleetFeature,
  httpFeature,
  httpRunnersFeature,
  knowledgeFeature,
  maintenanceFeature,
  mcpFeature,
  plannerFeature,
  plansFeature,
  publishingFeature,
  runnersFeature,
  schedulesFeature,
  tasksFeature,
  teamFeature,
  tokensFeature,
  transcriptsFeature,
  triggersFeature,
];

@Module(moduleOf(features))
export class GatewayModule {}
