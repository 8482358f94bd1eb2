import type { Feature } from '@muster/platform';
import { AlarmClocks } from './alarm-clocks';
import { TimersController } from './timers.controller';
import { TimersRepository } from './timers.repository';
import { TimersService } from './timers.service';

export const timersFeature: Feature = {
  controllers: [TimersController],
  providers: [AlarmClocks, TimersRepository, TimersService],
};
