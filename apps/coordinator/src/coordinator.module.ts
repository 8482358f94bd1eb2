import { moduleOf } from '@muster/platform';
import { Module } from '@nestjs/common';
import { agentsFeature } from './agents/feature';
import { approvalsFeature } from './approvals/feature';
import { budgetsFeature } from './budgets/feature';
import { capacityFeature } from './capacity/feature';
import { credentialsFeature } from './credentials/feature';
import { discussionsFeature } from './discussions/feature';
import { fleetFeature } from './fleet/feature';
import { holdsFeature } from './holds/feature';
import { httpRunnersFeature } from './http-runners/feature';
import { judgesFeature } from './judges/feature';
import { knowledgeFeature } from './knowledge/feature';
import { leasesFeature } from './leases/feature';
import { manifestsFeature } from './manifests/feature';
import { matchingFeature } from './matching/feature';
import { messagesFeature } from './messages/feature';
import { plannerFeature } from './planner/feature';
import { projectsFeature } from './projects/feature';
import { restoreFeature } from './restore/feature';
import { retentionFeature } from './retention/feature';
import { runnerAccessFeature } from './runner-access/feature';
import { runnersFeature } from './runners/feature';
import { runsFeature } from './runs/feature';
import { sessionsFeature } from './sessions/feature';
import { teamFeature } from './team/feature';
import { trendsFeature } from './trends/feature';

export const features = [
  agentsFeature,
  approvalsFeature,
  budgetsFeature,
  capacityFeature,
  credentialsFeature,
  discussionsFeature,
  fleetFeature,
  holdsFeature,
  httpRunnersFeature,
  judgesFeature,
  knowledgeFeature,
  leasesFeature,
  manifestsFeature,
  matchingFeature,
  messagesFeature,
  plannerFeature,
  projectsFeature,
  restoreFeature,
  retentionFeature,
  runnerAccessFeature,
  runnersFeature,
  runsFeature,
  sessionsFeature,
  teamFeature,
  trendsFeature,
];

@Module(moduleOf(features))
export class CoordinatorModule {}
