import { createHash } from 'node:crypto';

/** A call that is made again has the same input, in the same order. */
export function fingerprintOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}
