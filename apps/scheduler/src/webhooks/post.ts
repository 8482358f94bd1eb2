import { messageOf } from '@muster/contracts';
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { whyRefused } from './address-guard';
import type { Answer } from './retry';

const TIMEOUT_MS = 10_000;

export class RefusedTarget extends Error {}

/** The addresses of the URL's host. Throws `RefusedTarget` if any of them may not be reached. */
export async function resolveTarget(
  url: URL,
  allowedRanges: readonly string[],
  signal: AbortSignal,
): Promise<LookupAddress[]> {
  const gaveUp = once(signal, 'abort').then(() => Promise.reject(signal.reason as Error));
  const addresses = await Promise.race([lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true }), gaveUp]);
  for (const { address } of addresses) {
    const reason = whyRefused(address, allowedRanges);
    if (reason) throw new RefusedTarget(reason);
  }
  return addresses;
}

/** Posts once, following no redirect. The answer's body is never read. */
export async function post(
  url: URL,
  headers: Record<string, string>,
  body: string,
  allowedRanges: readonly string[],
): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const addresses = await resolveTarget(url, allowedRanges, signal);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = {
        method: 'POST',
        headers,
        signal,
        agent: false,
        autoSelectFamily: true,
        // It connects to the very addresses that were checked: a second look-up could give others.
        lookup: (_host, _options, found) => found(null, addresses),
      } satisfies http.RequestOptions & { autoSelectFamily: true };
      (url.protocol === 'https:' ? https : http).request(url, options, resolve).on('error', reject).end(body);
    });
    response.destroy();
    return { httpStatus: response.statusCode ?? 0, retryAfter: response.headers['retry-after'] };
  } catch (error) {
    const reason = signal.aborted ? `No answer came within ${TIMEOUT_MS / 1000} seconds.` : messageOf(error);
    return { httpStatus: null, reason, isFinal: error instanceof RefusedTarget };
  }
}
