import { Module } from '@nestjs/common';
import { AttemptsController } from './attempts/attempts.controller';
import { AttemptsService } from './attempts/attempts.service';
import { PlansController } from './plans/plans.controller';
import { PlansRepository } from './plans/plans.repository';
import { PlansService } from './plans/plans.service';
import { TasksController } from './tasks/tasks.controller';
import { TasksRepository } from './tasks/tasks.repository';

@Module({
  controllers: [AttemptsController, PlansController, TasksController],
  providers: [AttemptsService, PlansRepository, PlansService, TasksRepository],
})
export class DispatcherModule {}
