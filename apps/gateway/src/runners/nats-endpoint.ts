import { Bus } from '@muster/bus';
import { CONNECTION_LIMITS, MusterError, NATS_PATH } from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { WebSocketServer } from 'ws';
import { FrontDoor, type Upgrade } from '../http/front-door';
import type { GatewaySettings } from '../settings';
import { Access } from '../tokens/access';
import { RateLimit } from '../tokens/rate-limit';
import { RunnerConnection } from './runner-connection';

/** A client sends all that it has gathered in one frame. */
const LARGEST_FRAME_BYTES = 64 * 1024 * 1024;

/**
 * NATS over WebSocket, for runners. The gateway itself keeps each to its subjects, so the NATS server needs no user
 * for them and no listener on the network, whatever its version and whoever runs it.
 */
@Injectable()
export class NatsEndpoint implements OnModuleInit, OnModuleDestroy {
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: LARGEST_FRAME_BYTES });
  private readonly requests: RateLimit;

  constructor(
    private readonly door: FrontDoor,
    private readonly access: Access,
    private readonly bus: Bus,
    @Inject(SETTINGS) settings: GatewaySettings,
  ) {
    this.requests = new RateLimit(settings.MUSTER_REQUESTS_PER_MINUTE);
  }

  onModuleInit(): void {
    this.door.onUpgrade(NATS_PATH, (upgrade) => this.accept(upgrade));
    // A runner must know that it is cut off, and may reach NATS through another gateway.
    this.bus.on('disconnect', () => this.dropAll());
  }

  onModuleDestroy(): void {
    this.sockets.close();
    this.dropAll();
  }

  private dropAll(): void {
    for (const client of this.sockets.clients) client.terminate();
  }

  private async accept({ request, socket, head }: Upgrade): Promise<void> {
    const caller = await this.access.admit(request, {
      action: 'connectRunner',
      role: 'runner',
      isNarrowed: true,
    });
    if (!this.bus.isConnected)
      throw new MusterError('unavailable', 'NATS is not reachable. Try again shortly.');
    if (this.sockets.clients.size >= CONNECTION_LIMITS.runners)
      throw new MusterError(
        'unavailable',
        `A gateway serves at most ${CONNECTION_LIMITS.runners} runners at once.`,
      );
    this.sockets.handleUpgrade(request, socket, head, (client) => {
      client.on(
        'close',
        this.access.whenEnded(caller, () => client.terminate()),
      );
      new RunnerConnection(client, caller, this.bus, this.requests);
    });
  }
}
