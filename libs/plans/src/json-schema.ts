import {
  type JsonSchema,
  manifestSchema,
  planFileSchema,
  projectFileSchema,
  toJsonSchema,
} from '@muster/contracts';

/** Top-level fields with such a name are ignored, so that a YAML file has a place for its anchors. */
export const EXTENSION_FIELD = /^x-/;

const extensions = { patternProperties: { [EXTENSION_FIELD.source]: {} } };

/** What schemas/plan.schema.json holds. */
export function planJsonSchema(): JsonSchema {
  return { title: 'Muster plan', ...toJsonSchema(planFileSchema, 'input'), ...extensions };
}

/** What schemas/muster.schema.json holds. */
export function projectJsonSchema(): JsonSchema {
  return { title: 'Muster project file', ...toJsonSchema(projectFileSchema, 'input'), ...extensions };
}

/** What schemas/manifest.schema.json holds. */
export function manifestJsonSchema(): JsonSchema {
  const schema = toJsonSchema(manifestSchema, 'input');
  const properties = { $schema: { type: 'string' as const }, ...schema.properties };
  return { title: 'Muster manifest', ...schema, properties, ...extensions };
}
