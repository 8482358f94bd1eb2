import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

export interface Relay {
  port: number;
  close(): void;
}

/** A load balancer: passes each connection to the next of some ports on loopback that accepts it. */
export async function startRelay(host: string, ports: number[]): Promise<Relay> {
  const clients = new Set<Socket>();
  let turn = 0;

  function pass(client: Socket, [port, ...others]: number[]): void {
    if (port === undefined || client.destroyed) return void client.destroy();
    const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
    const tryNext = (): void => pass(client, others);
    client.once('close', () => upstream.destroy());
    upstream.once('error', tryNext).once('connect', () => {
      upstream.off('error', tryNext).on('error', () => client.destroy());
      client.pipe(upstream).pipe(client);
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client);
    client.on('error', () => client.destroy()).on('close', () => clients.delete(client));
    const first = turn++ % ports.length;
    pass(client, [...ports.slice(first), ...ports.slice(0, first)]);
  });
  await once(server.listen(0, host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
