import { MusterError } from '@muster/contracts';
import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { refuse } from './front-door';

const PATIENCE_MS = 1000;

/** A client that is answered before it has asked sees only a broken connection. */
function turnAway(socket: Socket, most: number): void {
  const silence = setTimeout(() => socket.destroy(), PATIENCE_MS).unref();
  socket.on('error', () => socket.destroy());
  socket.once('close', () => clearTimeout(silence));
  socket.once('data', () =>
    refuse(
      socket,
      new MusterError(
        'unavailable',
        `This gateway holds at most ${most} connections. Try again, or raise MUSTER_MAX_CONNECTIONS.`,
      ),
    ),
  );
}

/** Answers 503 on each connection past `most`, where Node's `maxConnections` would drop it without a word. */
export function limitConnections(server: Server, most: number): void {
  const listeners = server.listeners('connection');
  let open = 0;
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    if (open >= most) return turnAway(socket, most);
    open++;
    socket.once('close', () => open--);
    for (const listener of listeners) listener.call(server, socket);
  });
}
