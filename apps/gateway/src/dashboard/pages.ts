import { DASHBOARD_PATH, MusterError } from '@muster/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The build puts it beside the bundle. */
const FOLDER = join(__dirname, 'web');

const TYPES = {
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
  woff2: 'font/woff2',
};

function policyFor(nonce: string): string {
  return [
    "default-src 'none'",
    ...['script', 'connect', 'img', 'font'].map((kind) => `${kind}-src 'self'`),
    `style-src 'self' 'nonce-${nonce}'`,
    ...['base-uri', 'form-action', 'frame-ancestors'].map((name) => `${name} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; ');
}

async function sendPage(reply: FastifyReply): Promise<FastifyReply> {
  const page = await readFile(join(FOLDER, 'index.html'), 'utf8').catch(() => {
    throw new MusterError('not_found', 'This build has no dashboard. Run "npm run build".');
  });
  const nonce = randomBytes(16).toString('base64');
  return reply
    .type('text/html; charset=utf-8')
    .headers({
      'content-security-policy': policyFor(nonce),
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
      'cross-origin-opener-policy': 'same-origin',
    })
    .send(page.replaceAll('MUSTER_NONCE', nonce));
}

/** Its name has the hash of its content, and the build has compressed all but the fonts. */
async function sendAsset(reply: FastifyReply, name: string, accepted: string): Promise<FastifyReply> {
  const extension = /^[\w-][\w.-]*\.(js|css|svg|woff2)$/.exec(name)?.[1] as keyof typeof TYPES | undefined;
  const encoding =
    extension !== 'woff2' && ['br', 'gzip'].find((known) => accepted.split(/\s*,\s*/).includes(known));
  const content =
    extension &&
    (await readFile(join(FOLDER, 'assets', encoding ? `${name}.${encoding}` : name)).catch(() => undefined));
  if (!content)
    throw new MusterError(
      'not_found',
      'This version of the dashboard has no such file. Load the page again.',
    );
  return reply
    .type(TYPES[extension])
    .headers({
      'cache-control': 'public, max-age=31536000, immutable',
      'x-content-type-options': 'nosniff',
      vary: 'accept-encoding',
      ...(encoding && { 'content-encoding': encoding }),
    })
    .send(content);
}

/** Serves the dashboard's files. They hold no data, and so need no token. */
@Injectable()
export class Pages implements OnModuleInit {
  constructor(private readonly http: HttpAdapterHost) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    server.get<{ Params: { name: string } }>(`${DASHBOARD_PATH}assets/:name`, ({ params, headers }, reply) =>
      sendAsset(reply, params.name, headers['accept-encoding'] ?? ''),
    );
    for (const path of ['/', DASHBOARD_PATH.slice(0, -1)])
      server.get(path, (_request, reply) => reply.redirect(DASHBOARD_PATH));
    server.get(`${DASHBOARD_PATH}*`, (_request, reply) => sendPage(reply));
  }
}
