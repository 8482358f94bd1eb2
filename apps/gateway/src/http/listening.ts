import { messageOf, MusterError } from '@muster/contracts';
import { ConfigError } from '@muster/platform';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import tls from 'node:tls';
import { isLoopback } from './addresses';
import { refuse } from './front-door';

const TLS_HANDSHAKE = 0x16;
const HANDSHAKE_MS = 10_000;

function tlsServer(certFile: string, keyFile: string): tls.Server {
  try {
    const files = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
    return tls.createServer({ ...files, ALPNProtocols: ['http/1.1'], handshakeTimeout: HANDSHAKE_MS });
  } catch (error) {
    const fault = `${certFile} and ${keyFile} are not a certificate and its key, in PEM (${messageOf(error)}).`;
    throw ConfigError.of('gateway', [fault]);
  }
}

/** Serves TLS on the server's port. Plain HTTP is then taken from loopback alone, which no certificate names. */
export function offerTls(server: Server, certFile: string, keyFile: string): void {
  const listeners = server.listeners('connection');
  const serve = (socket: Socket): void => listeners.forEach((listener) => void listener.call(server, socket));
  const secure = tlsServer(certFile, keyFile)
    .on('secureConnection', serve)
    .on('tlsClientError', (_error, socket) => socket.destroy());

  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const silence = setTimeout(() => socket.destroy(), HANDSHAKE_MS).unref();
    socket.on('error', () => socket.destroy());
    socket.once('data', (head: Buffer) => {
      clearTimeout(silence);
      socket.pause().unshift(head);
      if (head[0] === TLS_HANDSHAKE) return void secure.emit('connection', socket);
      if (!isLoopback(socket.remoteAddress ?? ''))
        return refuse(
          socket,
          new MusterError('invalid_input', 'This stack speaks TLS. Use https:// in its URL.'),
        );
      serve(socket);
      socket.resume();
    });
  });
}

/** Lets a listening server take connections on the same port of another address. */
export async function alsoListenOn(server: Server, host: string): Promise<void> {
  const second = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    server.emit('connection', socket),
  );
  server.once('close', () => second.close());
  await once(second.listen((server.address() as AddressInfo).port, host), 'listening');
}
