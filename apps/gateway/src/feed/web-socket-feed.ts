import { MusterError } from '@muster/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { headersFor, problemOf } from '../http/problems';
import { Access } from '../tokens/access';
import { FeedReader, type FeedSink } from './feed-reader';

function sinkFor(client: WebSocket): FeedSink {
  client.on('error', () => client.terminate());
  return {
    send: async (events) => {
      await Promise.all(
        events.map((event) => new Promise((resolve) => client.send(JSON.stringify(event), resolve))),
      );
    },
    keepAlive: () => client.ping(),
    drop: () => client.terminate(),
    onClose: (listener) => client.once('close', listener),
  };
}

function refuse(socket: Duplex, error: unknown): void {
  const problem = problemOf(error);
  const body = JSON.stringify(problem);
  const headers = { ...headersFor(problem), 'content-length': Buffer.byteLength(body), connection: 'close' };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const text = [`HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`, ...lines, '', body].join(
    '\r\n',
  );
  socket.end(text, () => socket.destroy());
}

@Injectable()
export class WebSocketFeed implements OnModuleInit {
  // Clients only listen, so they may send next to nothing.
  private readonly sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly access: Access,
    private readonly feed: FeedReader,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getHttpServer() as Server;
    server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      socket.on('error', () => socket.destroy());
      this.accept(request, socket, head).catch((error: unknown) => refuse(socket, error));
    });
  }

  private async accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    await this.access.require('viewer', request.headers);
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://gateway');
    if (pathname !== '/ws')
      throw new MusterError('invalid_input', 'Only /ws takes an Upgrade header. Use HTTP/1.1.');
    const position = await this.feed.positionFor(Object.fromEntries(searchParams));
    this.sockets.handleUpgrade(request, socket, head, (client) => this.feed.serve(position, sinkFor(client)));
  }
}
