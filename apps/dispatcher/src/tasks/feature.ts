import type { Feature } from '@muster/platform';
import { TasksController } from './tasks.controller';
import { TasksRepository } from './tasks.repository';

export const tasksFeature: Feature = { controllers: [TasksController], providers: [TasksRepository] };
