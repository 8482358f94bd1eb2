import {
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Output,
  type Page,
  type ParsedInputOf,
  type Task,
  type TaskDetail,
} from '@muster/contracts';
import { Database, Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import type { Addition } from './added-task';
import { BoardRepository } from './board.repository';
import { ShownTasksRepository } from './shown-tasks.repository';
import type { ChangeRequest } from './task-requests';
import { TasksService } from './tasks.service';

@Controller()
export class TasksController {
  constructor(
    private readonly database: Database,
    private readonly shown: ShownTasksRepository,
    private readonly board: BoardRepository,
    private readonly tasks: TasksService,
  ) {}

  @Handles(internalOperations.storeTasks)
  async add(input: Addition, request: RequestContext): Promise<{ tasks: TaskDetail[] }> {
    return { tasks: await this.tasks.add(input, request) };
  }

  @Handles(internalOperations.changeTask)
  change(input: ChangeRequest, request: RequestContext): Promise<TaskDetail> {
    return this.tasks.change(input, request);
  }

  @Handles(internalOperations.readBlockers)
  async listBlockers({ taskId }: InternalInput<'readBlockers'>): Promise<{ tasks: Task[] }> {
    return { tasks: await this.shown.listBlockers(this.database, taskId) };
  }

  @Handles(internalOperations.readTask)
  read(input: ParsedInputOf<typeof internalOperations.readTask>): Promise<TaskDetail> {
    return this.tasks.read(input.projectId, input.reference, input.planId);
  }

  @Handles(internalOperations.readTasks)
  list(input: Input<'listTasks'>): Promise<Page<TaskDetail>> {
    return this.shown.list(this.database, input);
  }

  @Handles(operations.searchTasks)
  search(input: Input<'searchTasks'>): Promise<Page<Task>> {
    return this.shown.search(this.database, input);
  }

  @Handles(operations.getBoard)
  getBoard(input: Input<'getBoard'>): Promise<Output<'getBoard'>> {
    return this.board.read(this.database, input);
  }

  @Handles(operations.attachTask)
  attach(input: Input<'attachTask'>): Promise<Output<'attachTask'>> {
    return this.tasks.attach(input);
  }
}
