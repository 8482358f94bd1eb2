import {
  describeCredential,
  endpointOf,
  headOf,
  isLoopback,
  type LentCredential,
  messageOf,
  MusterError,
  storableText,
} from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';

const DEADLINE_MS = 30_000;
const MAX_ANSWER_BYTES = 8 * 1024 * 1024;
const LONGEST_PAUSE_SECONDS = 5;
const MAX_TRIES = 3;

/** A git host refused, or could not be reached. The message is fit to show. */
export class HostError extends MusterError {
  constructor(message: string) {
    super('invalid_state', message);
  }
}

export interface Answer {
  status: number;
  headers: Headers;
  body: unknown;
}

interface Call {
  /** Makes it a POST. */
  body?: object;
  headers: Record<string, string>;
  /** For the GitHub hosts whose API has a name of its own. */
  subdomain?: 'api';
}

async function readBody({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_ANSWER_BYTES) throw new Error('its answer is too large');
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** Undefined unless the answer says that there were too many requests. */
function secondsToWait({ status, headers }: Answer): number | undefined {
  const isUsedUp = headers.get('x-ratelimit-remaining') === '0';
  const retryAfter = headers.get('retry-after');
  if (status !== 429 && !(status === 403 && (isUsedUp || retryAfter))) return undefined;
  if (retryAfter && /^\d+$/.test(retryAfter)) return Number(retryAfter);
  const reset = isUsedUp ? Number(headers.get('x-ratelimit-reset')) : 0;
  return reset > 0 ? Math.max(0, Math.ceil(reset - Date.now() / 1000)) : 60;
}

/** Both hosts give their reasons as text, a list, or lists by field. */
function reasonsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null || depth > 4) return [];
  if (Array.isArray(value)) return value.flatMap((item) => reasonsIn(item, depth + 1));
  const { message, errors, error_description, error } = value as Record<string, unknown>;
  const known = reasonsIn([message, errors, error_description ?? error], depth);
  if (known.length > 0) return known;
  return Object.entries(value).flatMap(([field, item]) =>
    reasonsIn(item, depth + 1).map((reason) => `${field} ${reason}`),
  );
}

/** The calls that one operation makes to a token's own host, within one deadline. No redirect is followed. */
export class HostApi {
  private readonly signal = AbortSignal.timeout(DEADLINE_MS);
  private protocol: 'https' | 'http' = 'https';

  constructor(readonly credential: LentCredential) {}

  async send(path: string, call: Call): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      const answer = await this.sendOnce(path, call);
      const seconds = secondsToWait(answer);
      if (seconds === undefined) return answer;
      if (seconds > LONGEST_PAUSE_SECONDS || tries === MAX_TRIES)
        throw new HostError(
          `${this.credential.host} limits the rate of requests. Try again in ${seconds} s.`,
        );
      await sleep(seconds * 1000);
    }
  }

  /** The body of a success. `aim` completes "Muster could not …". */
  read<T>(answer: Answer, schema: z.ZodType<T>, aim: string): T {
    const { status, body } = answer;
    const isSuccess = status >= 200 && status < 300;
    const parsed = isSuccess ? schema.safeParse(body) : undefined;
    if (parsed?.success) return parsed.data;
    const reasons = isSuccess ? 'with something that its API does not give' : reasonsIn(body).join('; ');
    const said = headOf(storableText(reasons.replaceAll(this.credential.secret, '***')), 1000);
    const outcome = `${this.credential.host} answered ${status}${said && ` (${said})`}`;
    throw new HostError(`Muster could not ${aim}: ${outcome}.${this.adviceFor(status)}`);
  }

  private adviceFor(status: number): string {
    const used = `the ${describeCredential(this.credential)}`;
    if (status >= 300 && status < 400) return ` It redirects, and ${used} follows no redirect.`;
    if (status === 401) return ` It used ${used}. Store a valid token with "muster credentials add".`;
    if (status === 403 || status === 404)
      return ` It used ${used}. Check the name, and that the token's scopes let it use the API there.`;
    return status >= 500 ? ' Try again later.' : '';
  }

  private async sendOnce(path: string, call: Call): Promise<Answer> {
    const { host } = this.credential;
    try {
      const response = await fetch(
        `${this.protocol}://${call.subdomain ? `${call.subdomain}.` : ''}${host}${path}`,
        {
          method: call.body ? 'POST' : 'GET',
          headers: {
            'user-agent': 'muster',
            ...(call.body && { 'content-type': 'application/json' }),
            ...call.headers,
          },
          body: call.body && JSON.stringify(call.body),
          redirect: 'manual',
          signal: this.signal,
        },
      );
      return { status: response.status, headers: response.headers, body: await readBody(response) };
    } catch (error) {
      const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      // Only on this machine, and only when what listens there speaks no TLS. Nothing has been sent yet.
      const speaksNoTls = /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(String(cause.code));
      if (
        speaksNoTls &&
        this.protocol === 'https' &&
        isLoopback(endpointOf(`https://${host}`)?.hostname ?? '')
      ) {
        this.protocol = 'http';
        return this.sendOnce(path, call);
      }
      const reason = speaksNoTls ? 'it does not speak https' : messageOf(cause);
      throw new HostError(`The coordinator could not get an answer from ${host}: ${reason}.`);
    }
  }
}
