import { MusterError } from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { GatewaySettings } from '../settings';
import { refuseForeign } from './foreign-requests';
import { headersFor, problemOf } from './problems';

export interface Upgrade {
  request: IncomingMessage;
  query: URLSearchParams;
  socket: Duplex;
  head: Buffer;
}

export function refuse(socket: Duplex, error: unknown): void {
  const problem = problemOf(error);
  const body = JSON.stringify(problem);
  const headers = { ...headersFor(problem), 'content-length': Buffer.byteLength(body), connection: 'close' };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const status = `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`;
  socket.end([status, ...lines, '', body].join('\r\n'), () => socket.destroy());
}

/** Checks `Host` and `Origin` on every request, and routes WebSocket upgrades, which Fastify never sees. */
@Injectable()
export class FrontDoor implements OnModuleInit {
  private readonly upgrades = new Map<string, (upgrade: Upgrade) => Promise<void>>();

  constructor(
    private readonly http: HttpAdapterHost,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onModuleInit(): void {
    const fastify = this.http.httpAdapter.getInstance<FastifyInstance>();
    fastify.addHook('onRequest', async ({ headers }) => refuseForeign(headers, this.settings.AUTH_ENABLED));
    fastify.server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      socket.on('error', () => socket.destroy());
      this.upgrade(request, socket, head).catch((error: unknown) => refuse(socket, error));
    });
  }

  /** What `accept` throws is answered as a problem document. */
  onUpgrade(path: string, accept: (upgrade: Upgrade) => Promise<void>): void {
    this.upgrades.set(path, accept);
  }

  private async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    refuseForeign(request.headers, this.settings.AUTH_ENABLED);
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://gateway');
    const accept = this.upgrades.get(pathname);
    if (accept) return accept({ request, query: searchParams, socket, head });
    const paths = [...this.upgrades.keys()].join(' or ');
    throw new MusterError('invalid_input', `Only ${paths} takes an Upgrade header. Use HTTP/1.1.`);
  }
}
