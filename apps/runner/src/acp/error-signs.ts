import type { FailureReason } from '@muster/contracts';

/** What agents and model providers say of each kind of error. The first match wins. */
const ERROR_SIGNS = [
  ['no_credit', /\b402\b|credit balance|billing_error|insufficient_quota|Quota exceeded\. Check your plan/i],
  [
    'usage_limit',
    /\b429\b|(rate|usage|spend|hour|weekly|session)[ _-]?limit|hit your .{0,30}limit|out of .{0,10}usage|too many requests|quota|resource.exhausted|billing/i,
  ],
  [
    'not_logged_in',
    /\b401\b|authenticat|unauthori[sz]ed|not logged in|\/login|oauth|(invalid|incorrect|missing).{0,10}api.key|api.key.{0,10}(invalid|not valid|missing)/i,
  ],
  ['refusal', /content.?filter|usage policy/i],
  [
    'token_limit',
    /max_(output_)?tokens|max_turns|output token maximum|context (window|length)|prompt is too long/i,
  ],
  [
    'stream_cut',
    /stream (disconnected|closed|ended)|ECONNRESET|connection (was )?(closed|reset|lost)|socket (hang up|.{0,20}closed)|\bterminated\b/i,
  ],
  [
    'agent_unavailable',
    /\b(50[0234]|529)\b|overloaded|server_error|high demand|(unable to|cannot) connect|ECONNREFUSED|ENOTFOUND|fetch failed/i,
  ],
] as const satisfies [FailureReason, RegExp][];

export type ErrorReason = (typeof ERROR_SIGNS)[number][0] | 'agent_error';

/** How an agent's own error messages begin. An answer that only talks about errors does not begin so. */
const ERROR_OPENINGS = [
  /^(Failed to authenticate\. )?API Error: /,
  /^You['’](ve (hit|reached) your .{0,30}limit|re out of .{0,10}usage)/,
  /^(Claude (AI )?usage|Usage|\d+-hour|Weekly|Session) limit reached\s*($|[.|·∙—])/,
  /^(Credit balance is too low|Prompt is too long)\.?$/,
  /^(Invalid API key|Not logged in|OAuth token .{0,20}) · /,
  /^(exceeded retry limit, last status|stream disconnected before completion): /,
];
const MAX_ERROR_LENGTH = 1000;

/** The kind of a text that is known to be an error. */
export function reasonOfError(text: string): ErrorReason {
  return ERROR_SIGNS.find(([, signs]) => signs.test(text))?.[0] ?? 'agent_error';
}

/** Whether a message is really an error that the adapter passed on as the agent's own words. */
export function readsAsError(message: string): boolean {
  return message.length <= MAX_ERROR_LENGTH && ERROR_OPENINGS.some((opening) => opening.test(message));
}
