import { type JsonSchema, planFileSchema, projectFileSchema, toJsonSchema } from '@muster/contracts';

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
