import { z } from 'zod';
import { pageOf, pageQuery, slugSchema, textSchema, uuidSchema } from '../models/common';
import { DOCUMENT_LIMITS, documentHitSchema, documentNameSchema, documentSchema } from '../models/document';
import {
  directionSchema,
  entityChangesSchema,
  entityIdSchema,
  entityKeySchema,
  entitySchema,
  entityTypeSchema,
  graphCursorSchema,
  linkSchema,
  newEntitySchema,
  propertiesSchema,
  relationshipSchema,
  relationshipTypeSchema,
} from '../models/graph';
import { declareOperations } from './operation';

const projectId = slugSchema;
const wholeNumber = z.coerce.number<number>().int();
const nothing = z.object({});
const reading = { method: 'GET', role: 'viewer' } as const;

const DOCUMENTS = '/api/projects/:projectId/documents';
const documentOperations = declareOperations({
  ingestDocument: {
    summary: 'Add a document, or replace the one of this name. The same content again changes nothing.',
    service: 'coordinator',
    method: 'POST',
    path: DOCUMENTS,
    role: 'operator',
    creates: true,
    timeoutMs: 60_000,
    // JSON may spend six bytes on a character.
    maxBodyBytes: 6 * DOCUMENT_LIMITS.length + 10_000,
    input: z.strictObject({
      projectId,
      name: documentNameSchema,
      content: textSchema(DOCUMENT_LIMITS.length),
      runId: uuidSchema.optional().describe('The run that adds it, so that a trigger knows its own work.'),
    }),
    output: documentSchema.extend({ change: z.enum(['created', 'updated', 'unchanged']) }),
  },
  listDocuments: {
    ...reading,
    summary: "List a project's documents, oldest first.",
    service: 'coordinator',
    path: DOCUMENTS,
    input: z.strictObject({ projectId, name: documentNameSchema.optional(), ...pageQuery }),
    output: pageOf(documentSchema),
  },
  readDocument: {
    ...reading,
    summary: 'Read a part of a document.',
    service: 'coordinator',
    path: `${DOCUMENTS}/:documentId`,
    input: z.strictObject({
      projectId,
      documentId: uuidSchema,
      offset: wholeNumber.min(0).max(DOCUMENT_LIMITS.length).default(0),
      limit: wholeNumber.min(2).max(DOCUMENT_LIMITS.part).default(DOCUMENT_LIMITS.part),
    }),
    output: documentSchema.extend({ text: z.string(), nextOffset: z.number().nullable() }),
  },
  removeDocument: {
    summary: 'Remove a document.',
    service: 'coordinator',
    method: 'DELETE',
    path: `${DOCUMENTS}/:documentId`,
    role: 'operator',
    input: z.strictObject({ projectId, documentId: uuidSchema }),
    output: nothing,
  },
  searchDocuments: {
    ...reading,
    summary: "Search a project's documents for passages, best first.",
    service: 'coordinator',
    path: `${DOCUMENTS}/search`,
    timeoutMs: 30_000,
    input: z.strictObject({
      projectId,
      q: textSchema(500),
      cursor: pageQuery.cursor,
      limit: wholeNumber.min(1).max(100).default(10),
    }),
    output: pageOf(documentHitSchema),
  },
});

const entity = z.strictObject({ projectId, type: entityTypeSchema, key: entityKeySchema });
const newEntity = newEntitySchema.extend({ projectId });
const changedEntity = entity.extend(entityChangesSchema.shape);
const link = linkSchema.extend({ projectId });
const newRelationship = link.extend({ properties: propertiesSchema.default({}) });
const entityQuery = z.strictObject({
  projectId,
  type: entityTypeSchema.optional().describe('Default: every stored type, so no tasks or sessions.'),
  q: textSchema(500).optional().describe('Words that must all be in its name, key or properties.'),
  ...pageQuery,
});
const relationshipQuery = z.strictObject({
  projectId,
  entity: entityIdSchema.optional().describe('Default: every stored relationship.'),
  type: relationshipTypeSchema.optional(),
  direction: directionSchema,
  ...pageQuery,
});

const ENTITIES = '/api/projects/:projectId/entities';
const RELATIONSHIPS = '/api/projects/:projectId/relationships';
const joining = { ...reading, service: 'gateway', timeoutMs: 30_000 } as const;
const writing = { ...joining, method: 'POST', role: 'operator' } as const;
const graphOperations = declareOperations({
  createEntity: {
    ...writing,
    summary: 'Add an entity. A SpecTask becomes a real task.',
    path: ENTITIES,
    creates: true,
    input: newEntity,
    output: entitySchema,
  },
  listEntities: {
    ...joining,
    summary: 'List or search entities: sessions newest first, and all others oldest first.',
    path: ENTITIES,
    input: entityQuery.extend({
      session: entityIdSchema.optional().describe('For the type SessionMessage: the Session that has them.'),
      cursor: graphCursorSchema,
    }),
    output: pageOf(entitySchema),
  },
  getEntity: {
    ...joining,
    summary: 'Read an entity.',
    path: `${ENTITIES}/:type/:key`,
    input: entity,
    output: entitySchema,
  },
  updateEntity: {
    ...writing,
    summary: 'Change the name or properties of a stored entity.',
    method: 'PATCH',
    path: `${ENTITIES}/:type/:key`,
    input: changedEntity,
    output: entitySchema,
  },
  removeEntity: {
    ...writing,
    summary: 'Remove a stored entity with its relationships.',
    method: 'DELETE',
    path: `${ENTITIES}/:type/:key`,
    input: entity,
    output: nothing,
  },
  createRelationship: {
    ...writing,
    summary: 'Relate two entities, or replace the properties. "blocks" between tasks adds a real dependency.',
    path: RELATIONSHIPS,
    creates: true,
    input: newRelationship,
    output: relationshipSchema,
  },
  listRelationships: {
    ...joining,
    summary: 'List the relationships of an entity, or all stored ones.',
    path: RELATIONSHIPS,
    input: relationshipQuery.extend({ cursor: graphCursorSchema }),
    output: pageOf(relationshipSchema),
  },
  removeRelationship: {
    ...writing,
    summary: 'Remove a stored relationship.',
    path: `${RELATIONSHIPS}/remove`,
    input: link,
    output: nothing,
  },
});

export const knowledgeOperations = { ...documentOperations, ...graphOperations };

const service = 'coordinator';
export const internalKnowledgeOperations = declareOperations({
  createStoredEntity: { summary: 'Store an entity.', service, input: newEntity, output: entitySchema },
  listStoredEntities: {
    summary: 'List stored entities, oldest first.',
    service,
    input: entityQuery,
    output: pageOf(entitySchema),
  },
  getStoredEntity: { summary: 'Read a stored entity.', service, input: entity, output: entitySchema },
  updateStoredEntity: {
    summary: 'Change a stored entity.',
    service,
    input: changedEntity,
    output: entitySchema,
  },
  removeStoredEntity: { summary: 'Remove a stored entity.', service, input: entity, output: nothing },
  saveStoredRelationship: {
    summary: 'Store a relationship. The caller has checked each end that is a task or a session.',
    service,
    input: newRelationship,
    output: relationshipSchema,
  },
  listStoredRelationships: {
    summary: 'List stored relationships, oldest first.',
    service,
    input: relationshipQuery,
    output: pageOf(relationshipSchema),
  },
  removeStoredRelationship: {
    summary: 'Remove a stored relationship.',
    service,
    input: link,
    output: nothing,
  },
  listSessionEntities: {
    summary: "List the conversations of a project's agents as entities, newest first.",
    service,
    input: z.strictObject({
      projectId,
      sessionId: uuidSchema.optional(),
      taskId: uuidSchema.optional(),
      parentSessionId: uuidSchema.optional(),
      ...pageQuery,
    }),
    output: pageOf(entitySchema),
  },
});
