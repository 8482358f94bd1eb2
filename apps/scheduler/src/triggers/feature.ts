import type { Feature } from '@muster/platform';
import { AgentDepartures } from './agent-departures';
import { ChainsRepository } from './chains.repository';
import { FeedCursorRepository } from './feed-cursor.repository';
import { FeedFollower } from './feed-follower';
import { Firer } from './firer';
import { TriggerFiringsRepository } from './firings.repository';
import { HooksService } from './hooks.service';
import { TriggerTables } from './trigger-tables.migration';
import { TriggersController } from './triggers.controller';
import { TriggersRepository } from './triggers.repository';
import { TriggersService } from './triggers.service';

export const triggersFeature: Feature = {
  controllers: [TriggersController],
  providers: [
    AgentDepartures,
    ChainsRepository,
    FeedCursorRepository,
    FeedFollower,
    Firer,
    HooksService,
    TriggerFiringsRepository,
    TriggersRepository,
    TriggersService,
  ],
  migrations: [TriggerTables],
};
