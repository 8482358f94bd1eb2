import type { Feature } from '@muster/platform';
import { AlarmClock } from './alarm-clock';
import { TimersController } from './timers.controller';
import { TimersRepository } from './timers.repository';
import { TimersService } from './timers.service';

export const timersFeature: Feature = {
  controllers: [TimersController],
  providers: [AlarmClock, TimersRepository, TimersService],
};
