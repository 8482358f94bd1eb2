import {
  A2AError,
  RequestMalformedError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import { hasErrorCode, MusterError } from '@muster/contracts';

/** What a client is told. A fault of our own is reported, and its text kept from the client. */
export function toA2aError(error: unknown, report: (error: unknown) => void): Error {
  if (error instanceof A2AError) return error;
  if (hasErrorCode(error, 'invalid_input', 'too_large', 'idempotency_key_reused'))
    return new RequestMalformedError(error.message);
  if (hasErrorCode(error, 'invalid_state')) return new UnsupportedOperationError(error.message);
  if (hasErrorCode(error, 'not_found')) return new TaskNotFoundError(error.message);
  if (error instanceof MusterError) return error;
  report(error);
  return new Error("The request failed. The gateway's log has the cause.");
}

/** For the audit log. */
export function outcomeOf(error: unknown): string {
  if (error instanceof MusterError) return error.code;
  if (error instanceof TaskNotFoundError) return 'not_found';
  if (!(error instanceof A2AError)) return 'internal';
  return error.name === 'TaskNotCancelableError' ? 'invalid_state' : 'invalid_input';
}
