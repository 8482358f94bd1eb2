import stringWidth from 'string-width';
import { colors, oneLine, plain, print } from '../support/output';

export type Field = [label: string, value: string | number | null | undefined];

/** Prints labels and their values, indented and aligned. A field without a value is left out. */
export function printFields(fields: Field[]): void {
  const given = fields.flatMap(([label, value]) =>
    value || value === 0 ? [[oneLine(label), plain(String(value))] as const] : [],
  );
  const width = Math.max(0, ...given.map(([label]) => stringWidth(label)));
  for (const [label, value] of given) {
    const padding = ' '.repeat(width - stringWidth(label));
    print(
      `  ${colors.dim(label)}${padding}  ${value.trimEnd().replaceAll('\n', `\n${' '.repeat(width + 4)}`)}`,
    );
  }
}
