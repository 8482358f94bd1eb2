/** The pause after each failed attempt. They add up to about 17 hours. */
const BACK_OFF_SECONDS = [2, 10, 60, 300, 1800, 7200, 18_000, 36_000];
export const MAX_ATTEMPTS = BACK_OFF_SECONDS.length + 1;
const MAX_RETRY_AFTER_SECONDS = 3600;
/** Keeps a target that does not answer from holding every sender for the whole of its backlog. */
const SILENT_TARGET_SECONDS = 5;

export type Answer =
  { httpStatus: number; retryAfter?: string } | { httpStatus: null; reason: string; isFinal: boolean };

export interface Verdict {
  status: 'pending' | 'delivered' | 'failed';
  error: string | null;
  retryInSeconds: number;
  /** How long the webhook's other deliveries wait too. */
  quietSeconds: number;
  /** The target has asked to hear no more. */
  isGone: boolean;
}

/** The header holds a number of seconds or a date. */
function secondsAskedBy(retryAfter = '', now: number): number {
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - now) / 1000;
  return seconds > 0 ? Math.min(seconds, MAX_RETRY_AFTER_SECONDS) : 0;
}

function errorOf(answer: Answer): string | null {
  const { httpStatus } = answer;
  if (httpStatus === null) return answer.reason;
  if (httpStatus >= 200 && httpStatus < 300) return null;
  if (httpStatus >= 300 && httpStatus < 400)
    return `It answered ${httpStatus}. Redirects are not followed: add the webhook with its final URL.`;
  return httpStatus === 410
    ? 'It answered 410 Gone, so the webhook is paused.'
    : `It answered ${httpStatus}.`;
}

/** `attempt` counts from 1. */
export function judge(answer: Answer, attempt: number, now: number): Verdict {
  const error = errorOf(answer);
  const isGone = answer.httpStatus === 410;
  const ended = { error, retryInSeconds: 0, quietSeconds: 0, isGone };
  if (error === null) return { ...ended, status: 'delivered' };
  const backOff = BACK_OFF_SECONDS[attempt - 1];
  if (backOff === undefined || isGone || (answer.httpStatus === null && answer.isFinal))
    return { ...ended, status: 'failed' };
  const quietSeconds =
    answer.httpStatus === null ? SILENT_TARGET_SECONDS : secondsAskedBy(answer.retryAfter, now);
  return { ...ended, status: 'pending', retryInSeconds: Math.max(backOff, quietSeconds), quietSeconds };
}
