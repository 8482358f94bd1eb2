import { Module } from '@nestjs/common';
import { AgentsController } from './agents/agents.controller';
import { AgentsRepository } from './agents/agents.repository';
import { AgentsService } from './agents/agents.service';
import { LeaseReaper } from './leases/lease-reaper';
import { LeasesController } from './leases/leases.controller';
import { LeasesRepository } from './leases/leases.repository';
import { LeasesService } from './leases/leases.service';
import { PassedChecksRepository } from './leases/passed-checks.repository';
import { ManifestsController } from './manifests/manifests.controller';
import { ManifestsService } from './manifests/manifests.service';
import { McpServersRepository } from './manifests/mcp-servers.repository';
import { Matcher } from './matching/matcher';
import { MatchingRepository } from './matching/matching.repository';
import { RunnerOrders } from './matching/runner-orders';
import { ProjectsController } from './projects/projects.controller';
import { ProjectsRepository } from './projects/projects.repository';
import { ProjectsService } from './projects/projects.service';
import { RunnersController } from './runners/runners.controller';
import { RunnersRepository } from './runners/runners.repository';
import { RunnersService } from './runners/runners.service';
import { RunLifecycle } from './runs/run-lifecycle';
import { RunsController } from './runs/runs.controller';
import { RunsRepository } from './runs/runs.repository';
import { RunsService } from './runs/runs.service';
import { SessionsController } from './sessions/sessions.controller';
import { SessionsRepository } from './sessions/sessions.repository';
import { SessionsService } from './sessions/sessions.service';
import { SubAgentRescuer } from './sessions/sub-agent-rescuer';
import { SubAgentsService } from './sessions/sub-agents.service';

@Module({
  controllers: [
    AgentsController,
    LeasesController,
    ManifestsController,
    ProjectsController,
    RunnersController,
    RunsController,
    SessionsController,
  ],
  providers: [
    AgentsRepository,
    AgentsService,
    LeaseReaper,
    LeasesRepository,
    LeasesService,
    PassedChecksRepository,
    ManifestsService,
    McpServersRepository,
    Matcher,
    MatchingRepository,
    RunnerOrders,
    ProjectsRepository,
    ProjectsService,
    RunnersRepository,
    RunnersService,
    RunLifecycle,
    RunsRepository,
    RunsService,
    SessionsRepository,
    SessionsService,
    SubAgentRescuer,
    SubAgentsService,
  ],
})
export class CoordinatorModule {}
