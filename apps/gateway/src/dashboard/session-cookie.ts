import { parse, serialize } from 'cookie';
import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/*
 * A session is a cookie and a key that the page keeps. A cookie alone would not do: browsers send it to every port
 * of a host, such as that of a server which an agent has started.
 */
const PAGE_KEY = /^page_[\w-]{43}$/;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function newPageKey(): string {
  return `page_${newSecret()}`;
}

export function isSessionSecret(secret: string): boolean {
  return PAGE_KEY.test(secret.split('.')[0] ?? '');
}

/** Stacks on one host share their cookies, so each port has its own. */
function cookieName({ host = '' }: IncomingHttpHeaders): string {
  return `muster_session${/:(\d{1,5})$/.exec(host)?.[1] ?? ''}`;
}

export function sessionSecret(pageKey: string, cookie: string): string {
  return `${pageKey}.${cookie}`;
}

/** A page's key together with its cookie. Any other token is given back as it is. */
export function withCookie(token: string, headers: IncomingHttpHeaders): string {
  return PAGE_KEY.test(token)
    ? sessionSecret(token, parse(headers.cookie ?? '')[cookieName(headers)] ?? '')
    : token;
}

export function cookieHeader(headers: IncomingHttpHeaders, value: string, maxAge: number): string {
  const secure = headers.origin?.startsWith('https:');
  return serialize(cookieName(headers), value, {
    httpOnly: true,
    sameSite: 'strict',
    path: '/api',
    secure,
    maxAge,
  });
}
