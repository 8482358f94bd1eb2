export const EXIT = { ok: 0, failed: 1, badInput: 2, interrupted: 130 } as const;

/** An error that is shown as its message alone. The message says what failed and what to do next. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}
