import type { Feature } from '@muster/platform';
import { ClaimTools } from './claim-tools';
import { GraphTools } from './graph-tools';
import { TaskPool } from './task-pool';
import { TasksController } from './tasks.controller';
import { WhyController } from './why.controller';

export const tasksFeature: Feature = {
  controllers: [TasksController, WhyController],
  providers: [ClaimTools, GraphTools, TaskPool],
};
