import type { PlanFile } from '@muster/contracts';
import { Document, isScalar, visit } from 'yaml';

const KEY_LISTS = new Set<unknown>(['dependsOn', 'after', 'before', 'tags']);

/** The plan as a Muster plan file. */
export function toYaml(plan: PlanFile): string {
  const document = new Document(plan, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list, path) {
      const field = path.at(-1);
      if (field && 'key' in field && isScalar(field.key)) list.flow = KEY_LISTS.has(field.key.value);
    },
    Scalar(_, scalar) {
      // Block and plain styles do not keep every edge of white space.
      if (typeof scalar.value === 'string' && /^\s|[^\S\n ]|[ \t]\n|\n\s+$/.test(scalar.value))
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}
