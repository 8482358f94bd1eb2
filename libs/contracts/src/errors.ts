import { z } from 'zod';

/** Every error code, with its HTTP status and title. */
export const ERROR_CODES = {
  invalid_input: { status: 400, title: 'Invalid input' },
  unauthorized: { status: 401, title: 'A valid token is needed' },
  forbidden: { status: 403, title: 'Not allowed' },
  not_found: { status: 404, title: 'Not found' },
  already_exists: { status: 409, title: 'Already exists' },
  invalid_state: { status: 409, title: 'Not possible in this state' },
  stale_lease: { status: 409, title: 'The lease is no longer current' },
  too_large: { status: 413, title: 'Too large' },
  unsupported_media_type: { status: 415, title: 'Unsupported media type' },
  idempotency_key_reused: { status: 422, title: 'The idempotency key belongs to another request' },
  rate_limited: { status: 429, title: 'Too many requests' },
  internal: { status: 500, title: 'Internal error' },
  unavailable: { status: 503, title: 'Temporarily unavailable' },
} as const;
export type ErrorCode = keyof typeof ERROR_CODES;

export const faultSchema = z.object({
  /** Where in the input, such as `tasks[2].dependsOn`. Empty for the input as a whole. */
  path: z.string(),
  message: z.string(),
  line: z.number().optional(),
  column: z.number().optional(),
});
export type Fault = z.infer<typeof faultSchema>;

/** An RFC 9457 problem document. */
export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number(),
  code: z.enum(Object.keys(ERROR_CODES) as [ErrorCode, ...ErrorCode[]]),
  detail: z.string(),
  faults: z.array(faultSchema).optional(),
  retryAfterSeconds: z.number().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

/** An error that keeps its meaning across NATS and HTTP. */
export class MusterError extends Error {
  override readonly name = 'MusterError';

  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly faults: readonly Fault[] = [],
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
  }

  static fromProblem(problem: Problem): MusterError {
    return new MusterError(problem.code, problem.detail, problem.faults, problem.retryAfterSeconds);
  }

  /** An `invalid_input` error whose detail repeats the first few faults. */
  static fromFaults(faults: readonly Fault[]): MusterError {
    const shown = faults.slice(0, 3).map(({ path, message }) => (path ? `${path}: ${message}` : message));
    const rest = faults.length - shown.length;
    return new MusterError(
      'invalid_input',
      shown.join('; ') + (rest > 0 ? ` (and ${rest} more)` : ''),
      faults,
    );
  }

  /** An `invalid_input` error about one field, or with an empty path about the input as a whole. */
  static at(path: string, message: string): MusterError {
    return MusterError.fromFaults([{ path, message }]);
  }

  toProblem(): Problem {
    return {
      type: `urn:muster:problem:${this.code}`,
      ...ERROR_CODES[this.code],
      code: this.code,
      detail: this.message,
      ...(this.faults.length > 0 && { faults: [...this.faults] }),
      ...(this.retryAfterSeconds !== undefined && { retryAfterSeconds: this.retryAfterSeconds }),
    };
  }
}

export function hasErrorCode(error: unknown, ...codes: ErrorCode[]): error is MusterError {
  return error instanceof MusterError && codes.includes(error.code);
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  const { message, code } = error as { message?: unknown; code?: unknown };
  // A refused connection to a host with two addresses has a code but an empty message.
  return String(message || code || error);
}
