import { failureSchema } from '@muster/contracts';
import fc from 'fast-check';
import { type Ending, judgeTurn } from './judge-turn';

const AGENT = { title: 'Agent', loginHint: 'Log in.', installCommand: 'npm install agent' };
const GOOD = {
  lastMessage: 'Done.',
  hasSpokenLast: true,
  toolCalls: 1,
  hasFlaggedError: false,
  isRetrying: false,
};
const END_TURN: Ending = { kind: 'answered', stopReason: 'end_turn' };

const reasonOf = (ending: Ending, facts = {}) => judgeTurn(ending, { ...GOOD, ...facts }, AGENT)?.reason;

it.each([
  ['end_turn', undefined],
  ['refusal', 'refusal'],
  ['max_tokens', 'token_limit'],
  ['max_turn_requests', 'token_limit'],
  ['cancelled', 'agent_error'],
  ['something_new', 'agent_error'],
])('takes the stop reason %s as %s', (stopReason, reason) => {
  expect(reasonOf({ kind: 'answered', stopReason })).toBe(reason);
});

it.each([
  [-32603, 'Internal error: API Error: Request rejected (429)', '{"errorKind":"rate_limit"}', 'usage_limit'],
  [-32603, 'Internal error: Credit balance is too low', '{"errorKind":"billing_error"}', 'no_credit'],
  [-32603, 'Internal error', '{"codexErrorInfo":"usageLimitExceeded"}', 'usage_limit'],
  [429, 'Try again later.', '', 'usage_limit'],
  [
    -32603,
    'Internal error: Failed to authenticate.',
    '{"errorKind":"authentication_failed"}',
    'not_logged_in',
  ],
  [-32000, 'Gemini API key is missing or not configured.', '', 'not_logged_in'],
  [401, 'No.', '', 'not_logged_in'],
  [-32603, 'Internal error: API Error: 529 Overloaded.', '{"errorKind":"server_error"}', 'agent_unavailable'],
  [
    -32603,
    'API Error: Unable to connect to API (ECONNREFUSED)',
    '{"errorKind":"unknown"}',
    'agent_unavailable',
  ],
  [-32603, 'API Error: Unable to connect to API (ECONNRESET)', '{"errorKind":"unknown"}', 'stream_cut'],
  [500, 'terminated', '', 'stream_cut'],
  [-32603, 'Internal error: Too long.', '{"errorKind":"max_output_tokens"}', 'token_limit'],
  [-32603, 'Internal error: No such model.', '{"errorKind":"model_not_found"}', 'agent_error'],
])('takes the error %i "%s" %s as %s', (code, message, details, reason) => {
  expect(reasonOf({ kind: 'rejected', code, message, details })).toBe(reason);
});

it.each([
  ["You've hit your session limit · resets 3pm", 'usage_limit'],
  ['You’ve hit your usage limit. Try again in 2 hours.', 'usage_limit'],
  ["You're out of extra usage", 'usage_limit'],
  ['Claude AI usage limit reached|1798200000', 'usage_limit'],
  ['5-hour limit reached ∙ resets 2am', 'usage_limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'usage_limit'],
  ['Invalid API key · Please run /login', 'not_logged_in'],
  ['API Error: 529 Overloaded', 'agent_unavailable'],
  ['stream disconnected before completion: stream closed before response.completed', 'stream_cut'],
  ['stream disconnected before completion: Incomplete response returned, reason: content_filter', 'refusal'],
  ['The client now retries on 429 when it hits the rate limit.', undefined],
  ['Usage limit reached errors are now shown in red.', undefined],
  ['Invalid API key errors now give a 401.', undefined],
  ['I changed the banner to "You\'ve hit your limit".', undefined],
])('takes the last message "%s" as %s', (lastMessage, reason) => {
  expect(reasonOf(END_TURN, { lastMessage })).toBe(reason);
});

it('passes only a turn that the agent ended with a message of its own, and words every failure', () => {
  const text = fc.oneof(fc.string(), fc.constant('x'.repeat(20_000)));
  const ending = fc.oneof(
    fc.record({ kind: fc.constant('answered'), stopReason: fc.oneof(fc.constant('end_turn'), text) }),
    fc.record({ kind: fc.constant('rejected'), code: fc.integer(), message: text, details: text }),
    fc.record({
      kind: fc.constant('closed'),
      wasPrompted: fc.boolean(),
      exit: fc.constant({ exitCode: 0, signal: null }),
    }),
    fc.constant({ kind: 'silent', seconds: 120 } as const),
  );
  const facts = fc.record({
    lastMessage: text,
    hasSpokenLast: fc.boolean(),
    toolCalls: fc.nat(2),
    hasFlaggedError: fc.boolean(),
    isRetrying: fc.boolean(),
  });
  fc.assert(
    fc.property(ending, facts, (end, seen) => {
      const failure = judgeTurn(end, seen, AGENT);
      if (failure) failureSchema.parse(failure);
      else
        expect([end, seen]).toMatchObject([
          END_TURN,
          { hasSpokenLast: true, hasFlaggedError: false, isRetrying: false },
        ]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
