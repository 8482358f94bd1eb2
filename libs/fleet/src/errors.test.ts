import { CoderError } from '@muster/coder';
import { FLEET_ERROR_CODES, MusterError } from '@muster/contracts';
import { asMusterError, failureOf } from './errors';

it.each(FLEET_ERROR_CODES)("keeps Coder's %s, directly and through Muster's API", (code) => {
  const details = { status: 429, retryAfterSeconds: 3, busy: true };
  const error = new CoderError(code, 'No.', details);
  const failure = { success: false, error: 'No.', error_code: code, details };
  expect([failureOf(error), failureOf(asMusterError(error))]).toEqual([failure, failure]);
});

it.each([
  ['unauthorized', 'AUTHENTICATION_FAILED'],
  ['forbidden', 'AUTHENTICATION_FAILED'],
  ['unavailable', 'NETWORK_ERROR'],
  ['rate_limited', 'NETWORK_ERROR'],
  ['invalid_input', 'VALIDATION_ERROR'],
  ['invalid_state', 'VALIDATION_ERROR'],
  ['not_found', 'VALIDATION_ERROR'],
])("gives Muster's %s as %s", (code, error_code) => {
  expect(failureOf(new MusterError(code, 'No.'))).toMatchObject({ error_code, details: { code } });
});
