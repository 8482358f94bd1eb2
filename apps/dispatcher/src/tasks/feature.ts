import type { Feature } from '@muster/platform';
import { BoardRepository } from './board.repository';
import { FailedTasks } from './failed-tasks.migration';
import { LinksRepository } from './links.repository';
import { ShownTasksRepository } from './shown-tasks.repository';
import { TaskGraphService } from './task-graph.service';
import { TaskPool } from './task-pool.migration';
import { TasksController } from './tasks.controller';
import { TasksRepository } from './tasks.repository';
import { TasksService } from './tasks.service';

export const tasksFeature: Feature = {
  controllers: [TasksController],
  providers: [
    BoardRepository,
    LinksRepository,
    ShownTasksRepository,
    TaskGraphService,
    TasksRepository,
    TasksService,
  ],
  migrations: [FailedTasks, TaskPool],
};
