import type { Feature } from '@muster/platform';
import { ClaimTools } from './claim-tools';
import { GraphTools } from './graph-tools';
import { TaskPool } from './task-pool';
import { TasksController } from './tasks.controller';

export const tasksFeature: Feature = {
  controllers: [TasksController],
  providers: [TaskPool, ClaimTools, GraphTools],
};
