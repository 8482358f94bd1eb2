import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The JSON Schema of what a schema accepts (`input`) or gives (`output`). */
export function toJsonSchema(schema: z.ZodType, io: 'input' | 'output'): JsonSchema {
  return z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override: ({ jsonSchema }) => {
      if (!jsonSchema.acceptsOneItem) return;
      delete jsonSchema.acceptsOneItem;
      const { type, items, maxItems } = jsonSchema;
      if (io === 'output' || !items) return;
      delete jsonSchema.type;
      delete jsonSchema.items;
      delete jsonSchema.maxItems;
      jsonSchema.anyOf = [items as JsonSchema, { type, items, maxItems }];
    },
  });
}
