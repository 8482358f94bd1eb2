import { type Input, MusterError, operations, type Page, type Task } from '@muster/contracts';
import { Database, Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TasksRepository } from './tasks.repository';

@Controller()
export class TasksController {
  constructor(
    private readonly database: Database,
    private readonly tasks: TasksRepository,
  ) {}

  @Handles(operations.listTasks)
  list(input: Input<'listTasks'>): Promise<Page<Task>> {
    return this.tasks.list(this.database, input);
  }

  @Handles(operations.getTask)
  async get(input: Input<'getTask'>): Promise<Task> {
    const task = await this.tasks.find(this.database, input);
    if (task) return task;
    throw new MusterError('not_found', `The project "${input.projectId}" has no task ${input.taskId}.`);
  }
}
