import { MusterError } from '@muster/contracts';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from './addresses';

const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function isOwnOrigin(origin: string, hosts: unknown[]): boolean {
  const page = urlOf(origin);
  if (!page?.host) return false;
  return hosts.some((host) => host !== undefined && urlOf(`${page.protocol}//${host}`)?.host === page.host);
}

/**
 * Refuses what another site's page makes a browser send. Without tokens, that includes a name which the site has
 * pointed at loopback, and anything that came through a proxy.
 */
export function refuseForeign(headers: IncomingHttpHeaders, usesTokens: boolean): void {
  const { host = '', origin } = headers;
  if (!usesTokens) {
    const isLocal = /^[\w.:[\]-]+$/.test(host) && isLoopback(urlOf(`http://${host}`)?.hostname ?? '');
    if (!isLocal || PROXY_HEADERS.some((name) => name in headers)) {
      throw new MusterError(
        'forbidden',
        'With AUTH_ENABLED=false, the Host must be localhost or a loopback address, with no proxy in between.',
      );
    }
  }
  if (origin !== undefined && !isOwnOrigin(origin, [host, headers['x-forwarded-host']])) {
    throw new MusterError(
      'forbidden',
      'The Origin is another site. A reverse proxy must pass on Host or set X-Forwarded-Host.',
    );
  }
}
