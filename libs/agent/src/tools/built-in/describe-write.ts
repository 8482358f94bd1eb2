import { headOf, type OperationRequest, storableText } from '@muster/contracts';
import { createHash } from 'node:crypto';

const SHOWN_LENGTH = 4000;

/** A request to write a file. It shows the start of each text of `change`, and its digest covers the whole. */
export function describeWrite(
  file: { path: string; overwrites: boolean },
  change: Record<string, unknown>,
): OperationRequest {
  const show = (value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    const rest = value.length > SHOWN_LENGTH ? `\n[${value.length} characters in all]` : '';
    return storableText(headOf(value, SHOWN_LENGTH)) + rest;
  };
  const shown = Object.fromEntries(Object.entries(change).map(([name, value]) => [name, show(value)]));
  const sha256 = createHash('sha256').update(JSON.stringify(change)).digest('hex');
  return { operation: 'write_file', parameters: { ...shown, ...file, sha256 } };
}
