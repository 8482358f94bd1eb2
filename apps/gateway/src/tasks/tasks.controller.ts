import {
  DEFAULT_CLAIM_SECONDS,
  HUMAN,
  type Input,
  operations,
  type Output,
  type Page,
  type TaskDetail,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { TaskPool } from './task-pool';

@Controller()
export class TasksController {
  constructor(private readonly pool: TaskPool) {}

  @Handles(operations.createTask)
  async create(input: Input<'createTask'>, { idempotencyKey }: RequestContext): Promise<TaskDetail> {
    const { projectId, planId, parentTaskId, origin, setup, copy, assignee, status, context, ...fields } =
      input;
    const { relevantFiles, additionalContext } = context ?? {};
    const task = {
      ...fields,
      assignedTo: fields.assignedTo ?? assignee,
      context: { relevantFiles, additionalContext },
    };
    const [added] = await this.pool.add(
      { projectId, planId, parentTaskId, origin, setup, copy, tasks: [task] },
      idempotencyKey,
    );
    return added as TaskDetail;
  }

  @Handles(operations.listTasks)
  list(input: Input<'listTasks'>): Promise<Page<TaskDetail>> {
    return this.pool.list(input);
  }

  @Handles(operations.getTask)
  get({ projectId, taskId }: Input<'getTask'>): Promise<TaskDetail> {
    return this.pool.read({ projectId, reference: taskId });
  }

  @Handles(operations.assignTask)
  assign({ assignee, status, ...address }: Input<'assignTask'>): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'assign', assignee, status } });
  }

  @Handles(operations.claimTask)
  async claim(input: Input<'claimTask'>, { actor = HUMAN }: RequestContext): Promise<Output<'claimTask'>> {
    const { claimId = randomUUID(), claimant = actor, expiresIn = DEFAULT_CLAIM_SECONDS, ...address } = input;
    const change = {
      type: 'claim',
      claimId,
      claimant,
      seconds: expiresIn,
      renews: 'claimId' in input,
    } as const;
    return { ...(await this.pool.change({ ...address, change })), claimId };
  }

  @Handles(operations.completeTask)
  complete({ projectId, taskId, claimId, ...result }: Input<'completeTask'>): Promise<TaskDetail> {
    return this.pool.change({ projectId, taskId, change: { type: 'complete', claimId, result } });
  }

  @Handles(operations.failTask)
  fail({ claimId, error, ...address }: Input<'failTask'>): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'fail', claimId, error } });
  }

  @Handles(operations.cancelTask)
  cancel(address: Input<'cancelTask'>): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'cancel' } });
  }

  @Handles(operations.retryTask)
  retry(address: Input<'retryTask'>): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'retry' } });
  }

  @Handles(operations.requestChanges)
  requestChanges(
    { comment, ...address }: Input<'requestChanges'>,
    { idempotencyKey }: RequestContext,
  ): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'request-changes', comment } }, idempotencyKey);
  }

  @Handles(operations.addTaskDependency)
  depend({ dependsOn, ...address }: Input<'addTaskDependency'>): Promise<TaskDetail> {
    return this.pool.change({ ...address, change: { type: 'depend', dependsOn } });
  }

  @Handles(operations.handBackTask)
  handBack({ projectId, taskId, ...work }: Input<'handBackTask'>): Promise<TaskDetail> {
    return this.pool.change({ projectId, taskId, change: { type: 'hand-back', work } });
  }
}
