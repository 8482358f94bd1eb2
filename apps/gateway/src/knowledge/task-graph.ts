import { Bus, request } from '@muster/bus';
import {
  type Entity,
  entityId,
  type Input,
  MusterError,
  operations,
  type Relationship,
  type Task,
  uuidSchema,
} from '@muster/contracts';
import type { RequestContext } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import type { ToolCall } from '../mcp/run-tool';
import { mapped, type Source, SOURCE_PAGE } from './scan';

/** An agent's tool call, or a request over HTTP. */
export type Asker = ToolCall | RequestContext;

const idOf = (task: Task): string => entityId({ type: 'SpecTask', key: task.id });

function toEntity(task: Task): Entity {
  const { id, title, createdAt, projectId, version, ...properties } = task;
  return { id: idOf(task), type: 'SpecTask', key: id, name: title, properties, createdAt };
}

function linksBetween(from: Task, to: Task): Relationship[] {
  const types = [
    ...(to.dependsOn.includes(from.key) ? ['blocks'] : []),
    ...(to.parent === from.key ? ['has_subtask'] : []),
  ];
  return types.map((type) => ({
    from: idOf(from),
    type,
    to: idOf(to),
    properties: { fromKey: from.key, toKey: to.key },
  }));
}

/** The dispatcher's tasks and their dependencies, as entities and relationships. */
@Injectable()
export class TaskGraph {
  constructor(private readonly bus: Bus) {}

  all(projectId: string): Source<Entity> {
    return mapped(this.tasks(projectId), (task) => [toEntity(task)]);
  }

  async find(projectId: string, key: string, _asker?: Asker): Promise<Entity | undefined> {
    if (!uuidSchema.safeParse(key).success) return undefined;
    return toEntity(await request(this.bus, operations.getTask, { projectId, taskId: key }));
  }

  async relationshipsOf(projectId: string, { key }: Entity): Promise<Source<Relationship>> {
    const task = await request(this.bus, operations.getTask, { projectId, taskId: key });
    return mapped(this.tasks(projectId, task.planId ?? undefined), (other) =>
      other.planId === task.planId ? [...linksBetween(other, task), ...linksBetween(task, other)] : [],
    );
  }

  create(_input: Input<'createEntity'>, _asker: Asker): Promise<Entity> {
    throw new MusterError('invalid_state', 'Tasks are added by submitting a plan.');
  }

  block(_input: Input<'createRelationship'>, _asker: Asker): Promise<Relationship> {
    throw new MusterError('invalid_state', 'Dependencies are stated in the plan.');
  }

  private tasks(projectId: string, planId?: string): Source<Task> {
    return (cursor) =>
      request(this.bus, operations.listTasks, { projectId, planId, cursor, limit: SOURCE_PAGE });
  }
}
