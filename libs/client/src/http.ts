import { messageOf, MusterError, problemSchema } from '@muster/contracts';

export interface Connection {
  /** The gateway, such as `http://127.0.0.1:8765`. */
  url: string;
  token: string;
  /** Default: the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener('abort', wake);
  });
}

export function queryString(fields: Record<string, unknown>): string {
  const pairs = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  const query = new URLSearchParams(pairs.map(([name, value]): [string, string] => [name, String(value)]));
  return pairs.length > 0 ? `?${query}` : '';
}

export function unreachable({ url }: Connection, error: unknown): MusterError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const isUntrusted = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(
    String((cause as { code?: string } | undefined)?.code),
  );
  const advice = isUntrusted ? ' Give the certificate of its authority with --ca or MUSTER_CA_FILE.' : '';
  return new MusterError('unavailable', `No Muster stack answers at ${url} (${messageOf(cause)}).${advice}`);
}

async function errorOf({ url }: Connection, response: Response): Promise<MusterError> {
  const problem = problemSchema.safeParse(await response.json().catch(() => undefined));
  if (problem.success) return MusterError.fromProblem(problem.data);
  // A proxy in front of the gateway answers in its own words.
  if (response.status === 429) {
    const seconds = Number(response.headers.get('retry-after')) || 1;
    return new MusterError('rate_limited', `${url} has had too many requests. Try again later.`, [], seconds);
  }
  const code = [502, 503, 504].includes(response.status) ? 'unavailable' : 'internal';
  return new MusterError(code, `${url} answered ${response.status}, and not as Muster does. Check the URL.`);
}

export interface HttpRequest {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** Sends one request and gives the response if it succeeded. Any failure is a `MusterError`. */
export async function send(
  connection: Connection,
  { path, headers, ...init }: HttpRequest,
): Promise<Response> {
  let response: Response;
  try {
    response = await (connection.fetch ?? fetch)(connection.url.replace(/\/+$/, '') + path, {
      ...init,
      headers: { authorization: `Bearer ${connection.token}`, ...headers },
    });
  } catch (error) {
    throw unreachable(connection, error);
  }
  if (!response.ok) throw await errorOf(connection, response);
  return response;
}
