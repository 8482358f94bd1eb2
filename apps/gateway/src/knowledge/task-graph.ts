import { Bus, request } from '@muster/bus';
import {
  type Entity,
  entityAddress,
  entityId,
  type Input,
  internalOperations,
  operations,
  parseInput,
  type Relationship,
  type Task,
  type TaskDetail,
} from '@muster/contracts';
import type { RequestContext } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { ToolCall } from '../mcp/run-tool';
import { addTasksArguments, GraphTools } from '../tasks/graph-tools';
import { mapped, type Source, SOURCE_PAGE } from './scan';

/** An agent's tool call, or a request over HTTP. */
export type Asker = ToolCall | RequestContext;

const fieldsOfAgent = z.strictObject({
  ...addTasksArguments.shape.tasks.element.shape,
  as: addTasksArguments.shape.as,
});

const idOf = (task: Task): string => entityId({ type: 'SpecTask', key: task.id });

function toEntity(task: TaskDetail): Entity {
  const { key, status, assignee, priority, urgency, dependsOn, planId, parentTaskId, createdBy, waitingFor } =
    task;
  const { description, command, prompt, result, error } = task;
  const properties = {
    ...{ key, status, assignee, priority, urgency, dependsOn, planId, parentTaskId, createdBy, waitingFor },
    ...{ description: description || null, command, prompt, summary: result?.summary ?? null, error },
  };
  return {
    id: idOf(task),
    type: 'SpecTask',
    key: task.id,
    name: task.title,
    properties,
    createdAt: task.createdAt,
  };
}

function link(from: Task, type: string, to: Task): Relationship {
  return { from: idOf(from), type, to: idOf(to), properties: { fromKey: from.key, toKey: to.key } };
}

function linksBetween(from: Task, to: Task): Relationship[] {
  return [
    ...(to.dependsOn.includes(from.key) ? [link(from, 'blocks', to)] : []),
    ...(to.parent === from.key ? [link(from, 'has_subtask', to)] : []),
  ];
}

/**
 * The dispatcher's tasks and their dependencies, as entities and relationships. An agent's changes go through the
 * task tools and a person's through the task routes, so that the same rules hold.
 */
@Injectable()
export class TaskGraph {
  constructor(
    private readonly bus: Bus,
    private readonly tools: GraphTools,
  ) {}

  all(projectId: string): Source<Entity> {
    return mapped(this.tasks(projectId), (task) => [toEntity(task)]);
  }

  /** By its id, or by its key in the asking agent's plan or else in the pool. */
  async find(projectId: string, reference: string, asker?: Asker): Promise<Entity> {
    const planId = (asker && 'caller' in asker && asker.caller.planId) || undefined;
    return toEntity(await this.read(projectId, reference, planId));
  }

  async relationshipsOf(projectId: string, { key }: Entity): Promise<Source<Relationship>> {
    const task = await this.read(projectId, key);
    return mapped(this.tasks(projectId, task.planId ?? undefined), (other) =>
      other.planId === task.planId ? [...linksBetween(other, task), ...linksBetween(task, other)] : [],
    );
  }

  async create({ projectId, name, key, properties }: Input<'createEntity'>, asker: Asker): Promise<Entity> {
    const fields = { ...properties, title: name, ...(key !== undefined && { key }) };
    if (!('caller' in asker)) {
      const { idempotencyKey, actor } = asker;
      return toEntity(
        await request(this.bus, operations.createTask, { ...fields, projectId }, { idempotencyKey, actor }),
      );
    }
    const { as, ...task } = parseInput(fieldsOfAgent, fields);
    const [added] = await this.tools.add({ tasks: [task], as }, asker);
    return toEntity(added as TaskDetail);
  }

  async block({ projectId, from, to }: Input<'createRelationship'>, asker: Asker): Promise<Relationship> {
    const blocker = await this.read(projectId, entityAddress(from).key);
    const taskId = entityAddress(to).key;
    const blocked = await ('caller' in asker
      ? this.tools.depend(taskId, [blocker.id], asker)
      : request(this.bus, operations.addTaskDependency, { projectId, taskId, dependsOn: blocker.id }));
    return link(blocker, 'blocks', blocked);
  }

  private read(projectId: string, reference: string, planId?: string): Promise<TaskDetail> {
    return request(this.bus, internalOperations.readTask, { projectId, reference, planId });
  }

  private tasks(projectId: string, planId?: string): Source<TaskDetail> {
    return (cursor) =>
      request(this.bus, internalOperations.readTasks, { projectId, planId, cursor, limit: SOURCE_PAGE });
  }
}
