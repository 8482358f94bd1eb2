import { Module } from '@nestjs/common';
import { AlarmClock } from './timers/alarm-clock';
import { TimersController } from './timers/timers.controller';
import { TimersRepository } from './timers/timers.repository';
import { TimersService } from './timers/timers.service';

@Module({
  controllers: [TimersController],
  providers: [AlarmClock, TimersRepository, TimersService],
})
export class SchedulerModule {}
