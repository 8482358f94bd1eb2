import {
  directionSchema,
  type Entity,
  entityAddress,
  entityChangesSchema,
  entityIdSchema,
  entityTypeSchema,
  graphCursorSchema,
  linkSchema,
  newEntitySchema,
  propertiesSchema,
  relationshipTypeSchema,
  textSchema,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type RunTool, runTool } from '../mcp/run-tool';
import { Toolbox } from '../mcp/toolbox';
import { GraphService } from './graph.service';

/** In a list, larger properties are left out, so that a reply stays small. */
const LISTED_PROPERTIES = 800;
const paging = { limit: z.int().min(1).max(50).default(20), cursor: graphCursorSchema };

function shown({ id, name, properties }: Entity): Pick<Entity, 'id' | 'name' | 'properties'> {
  return { id, name, properties };
}

function listed<Item extends Pick<Entity, 'properties'>>(item: Item): Item {
  let room = LISTED_PROPERTIES;
  const entries = Object.entries(item.properties).filter(([, value]) => value !== null);
  const kept = entries.filter((entry) => {
    const { length } = JSON.stringify(entry);
    if (length > room) return false;
    room -= length;
    return true;
  });
  const omitted = entries.length - kept.length;
  return {
    ...item,
    properties: Object.fromEntries(kept),
    ...(omitted > 0 && { omitted_properties: omitted }),
  };
}

@Injectable()
export class EntityTools {
  constructor(
    private readonly graph: GraphService,
    toolbox: Toolbox,
  ) {
    toolbox.add(...this.entityTools(), ...this.relationshipTools());
  }

  private entityTools(): RunTool[] {
    const byId = z.strictObject({ id: entityIdSchema });
    return [
      runTool({
        name: 'entities_create',
        description:
          "Adds an entity of any type to the project's knowledge graph. Its id is Type:key. The type SpecTask adds " +
          'a real task: its name is the title, and its properties are the other fields of a task in add_tasks, and `as`.',
        input: newEntitySchema,
        isReadOnly: false,
        call: async (input, call) =>
          shown(await this.graph.create({ ...input, projectId: call.caller.projectId }, call)),
      }),
      runTool({
        name: 'entities_get',
        description: 'Reads an entity with all its properties.',
        input: byId,
        isReadOnly: true,
        call: async ({ id }, call) =>
          shown(await this.graph.get({ ...entityAddress(id), projectId: call.caller.projectId }, call)),
      }),
      runTool({
        name: 'entities_search',
        description:
          'Lists entities, by type or by words. Tasks and conversations are listed only by their types: SpecTask, ' +
          "Session, and SessionMessage with a Session's id as session.",
        input: z.strictObject({
          type: entityTypeSchema.optional(),
          query: textSchema(500).optional(),
          session: entityIdSchema.optional(),
          ...paging,
        }),
        isReadOnly: true,
        call: async ({ query, ...filter }, { caller: { projectId } }) => {
          const { items, nextCursor } = await this.graph.list({ ...filter, q: query, projectId });
          return { entities: items.map(shown).map(listed), next_cursor: nextCursor };
        },
      }),
      runTool({
        name: 'entities_update',
        description: 'Changes an entity that is not a task or a session.',
        input: byId.extend(entityChangesSchema.shape),
        isReadOnly: false,
        call: async ({ id, ...changes }, call) =>
          shown(
            await this.graph.update(
              { ...entityAddress(id), ...changes, projectId: call.caller.projectId },
              call,
            ),
          ),
      }),
      runTool({
        name: 'entities_delete',
        description: 'Removes an entity that is not a task or a session, with its relationships.',
        input: byId,
        isReadOnly: false,
        call: async ({ id }, call) => {
          await this.graph.remove({ ...entityAddress(id), projectId: call.caller.projectId }, call);
          return { deleted: id };
        },
      }),
    ];
  }

  private relationshipTools(): RunTool[] {
    return [
      runTool({
        name: 'relationships_create',
        description:
          'Relates two entities, given by id, with a type of your choice. "blocks" between two SpecTasks is a real ' +
          'dependency: `to` waits for `from`.',
        input: linkSchema.extend({ properties: propertiesSchema.default({}) }),
        isReadOnly: false,
        call: (input, call) => this.graph.relate({ ...input, projectId: call.caller.projectId }, call),
      }),
      runTool({
        name: 'relationships_list',
        description:
          "Lists an entity's relationships. Tasks and sessions have blocks, has_subtask, worked_on, spawned and has_message.",
        input: z.strictObject({
          entity: entityIdSchema.optional(),
          type: relationshipTypeSchema.optional(),
          direction: directionSchema,
          ...paging,
        }),
        isReadOnly: true,
        call: async (input, call) => {
          const { items, nextCursor } = await this.graph.relationships(
            { ...input, projectId: call.caller.projectId },
            call,
          );
          return { relationships: items.map(listed), next_cursor: nextCursor };
        },
      }),
      runTool({
        name: 'relationships_delete',
        description: 'Removes a relationship. A dependency between tasks cannot be removed.',
        input: linkSchema,
        isReadOnly: false,
        call: async (link, call) => {
          await this.graph.unrelate({ ...link, projectId: call.caller.projectId }, call);
          return { deleted: link };
        },
      }),
    ];
  }
}
