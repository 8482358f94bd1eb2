import { z } from 'zod';
import { textSchema, timestampSchema } from './common';

export const GRAPH_LIMITS = {
  /** The longest parameter that a route's path may have. */
  key: 100,
  name: 500,
  /** As JSON, in characters. */
  properties: 16_000,
  entitiesPerProject: 50_000,
  relationshipsPerProject: 200_000,
} as const;

/** These are never stored in the graph. They are read from the services that own them. */
export const LIVE_TYPES = ['SpecTask', 'Session', 'SessionMessage'] as const;
export type LiveType = (typeof LIVE_TYPES)[number];

export function isLiveType(type: string): type is LiveType {
  return LIVE_TYPES.some((live) => live === type);
}

const typeNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'Use 1 to 64 letters, digits, "_" or "-", starting with a letter.');

/** Otherwise "spectask" would be stored as a type of its own, and look like a task that never runs. */
function spelt(type: string): string {
  const folded = type.replace(/[_-]/g, '').toLowerCase();
  return LIVE_TYPES.find((live) => live.toLowerCase() === folded) ?? type;
}

export const entityTypeSchema = typeNameSchema.overwrite(spelt);
export const relationshipTypeSchema = typeNameSchema.toLowerCase();

export const entityKeySchema = textSchema(GRAPH_LIMITS.key).refine(
  (key) => !/\p{Cc}|^\.\.?$/u.test(key),
  'Must not be "." or "..", or hold control characters.',
);

export interface EntityAddress {
  type: string;
  key: string;
}

export function entityId({ type, key }: EntityAddress): string {
  return `${type}:${key}`;
}

export function entityAddress(id: string): EntityAddress {
  const [type = '', ...rest] = id.split(':');
  return { type: spelt(type), key: rest.join(':') };
}

export const entityIdSchema = z
  .string()
  .refine((id) => {
    const { type, key } = entityAddress(id);
    return typeNameSchema.safeParse(type).success && entityKeySchema.safeParse(key).success;
  }, 'Use the id of an entity: its type, a colon and its key, such as "Service:billing".')
  .overwrite((id) => entityId(entityAddress(id)));

export const propertiesSchema = z
  .record(z.string(), z.unknown())
  .refine(
    (properties) => JSON.stringify(properties).length <= GRAPH_LIMITS.properties,
    `Must be at most ${GRAPH_LIMITS.properties} characters long as JSON. Put longer text in a document.`,
  );

export const entitySchema = z.object({
  id: z.string().describe('Its type, a colon and its key.'),
  type: z.string(),
  key: z.string(),
  name: z.string(),
  properties: z.record(z.string(), z.unknown()),
  createdAt: timestampSchema,
});
export type Entity = z.infer<typeof entitySchema>;

export const newEntitySchema = z.strictObject({
  type: entityTypeSchema,
  name: textSchema(GRAPH_LIMITS.name),
  key: entityKeySchema.optional().describe('Unique within its type. Default: its name.'),
  properties: propertiesSchema.default({}),
});

export const entityChangesSchema = z.strictObject({
  name: textSchema(GRAPH_LIMITS.name).optional(),
  properties: propertiesSchema.optional().describe('Merged into those it has. Null removes one.'),
});

/** There is at most one relationship of a type from one entity to another. */
export const linkSchema = z.strictObject({
  from: entityIdSchema,
  type: relationshipTypeSchema,
  to: entityIdSchema,
});
export type Link = z.infer<typeof linkSchema>;

export const relationshipSchema = z.object({
  from: z.string(),
  type: z.string(),
  to: z.string(),
  properties: z.record(z.string(), z.unknown()),
});
export type Relationship = z.infer<typeof relationshipSchema>;

export const directionSchema = z.enum(['out', 'in', 'both']).default('both');

/** A list of the graph can join several sources, so its cursor has more parts than another's. */
export const graphCursorSchema = z
  .string()
  .regex(/^\d{1,4}\.\d{0,15}\.\d{1,6}$/, 'Use the cursor that an earlier page gave.')
  .optional();
