/** A failure of the local stack. The message says what failed and what to do next. */
export class StackError extends Error {}

export function hasSystemCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
