import type { Feature } from '@muster/platform';
import { HoldTables } from './hold-tables.migration';
import { HoldsController } from './holds.controller';
import { HoldsRepository } from './holds.repository';
import { HoldsService } from './holds.service';
import { LoginsService } from './logins.service';

export const holdsFeature: Feature = {
  controllers: [HoldsController],
  providers: [HoldsRepository, HoldsService, LoginsService],
  migrations: [HoldTables],
};
