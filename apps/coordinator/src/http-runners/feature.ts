import type { Feature } from '@muster/platform';
import { BlueprintsController } from './blueprints/blueprints.controller';
import { BlueprintsRepository } from './blueprints/blueprints.repository';
import { BlueprintsService } from './blueprints/blueprints.service';
import { ProjectChoice } from './blueprints/project-choice';
import { HttpRunnerTables } from './http-runner-tables.migration';
import { ClaimsRepository } from './runners/claims.repository';
import { HttpRunnersController } from './runners/http-runners.controller';
import { HttpRunnersRepository } from './runners/http-runners.repository';
import { PollsService } from './runners/polls.service';
import { RegistryService } from './runners/registry.service';
import { ReportsService } from './runners/reports.service';
import { RunResults } from './runners/run-results';
import { HttpRunnerSweeper } from './runners/sweeper';
import { SessionHolders } from './session-holders.migration';
import { CallbacksRepository } from './sessions/callbacks.repository';
import { EventsRepository } from './sessions/events.repository';
import { EventsService } from './sessions/events.service';
import { HttpRunsRepository } from './sessions/http-runs.repository';
import { HttpRunsService } from './sessions/http-runs.service';
import { HttpSessionsController } from './sessions/http-sessions.controller';
import { HttpSessionsRepository } from './sessions/http-sessions.repository';
import { HttpSessionsService } from './sessions/http-sessions.service';
import { TurnEnds } from './sessions/turn-ends';
import { TurnStarts } from './sessions/turn-starts';

export const httpRunnersFeature: Feature = {
  controllers: [BlueprintsController, HttpRunnersController, HttpSessionsController],
  providers: [
    BlueprintsRepository,
    BlueprintsService,
    CallbacksRepository,
    ClaimsRepository,
    EventsRepository,
    EventsService,
    HttpRunnersRepository,
    HttpRunnerSweeper,
    HttpRunsRepository,
    HttpRunsService,
    HttpSessionsRepository,
    HttpSessionsService,
    PollsService,
    ProjectChoice,
    RegistryService,
    ReportsService,
    RunResults,
    TurnEnds,
    TurnStarts,
  ],
  migrations: [HttpRunnerTables, SessionHolders],
};
