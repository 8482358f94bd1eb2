import type { Feature } from '@muster/platform';
import { Departures } from './departures';
import { FleetService } from './fleet.service';
import { Presence } from './presence';
import { RunAftermath } from './run-aftermath';
import { TeamTables } from './team-tables.migration';
import { TeamController } from './team.controller';
import { TeamRepository } from './team.repository';

export const teamFeature: Feature = {
  controllers: [TeamController],
  providers: [Departures, FleetService, Presence, RunAftermath, TeamRepository],
  migrations: [TeamTables],
};
