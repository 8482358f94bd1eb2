import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type WebSocket, WebSocketServer } from 'ws';
import { FrontDoor, type Upgrade } from '../http/front-door';
import { Access } from '../tokens/access';
import { FEED_RULE, FeedReader, type FeedSink } from './feed-reader';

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

@Injectable()
export class WebSocketFeed implements OnModuleInit {
  // Clients only listen, so they may send next to nothing.
  private readonly sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });

  constructor(
    private readonly door: FrontDoor,
    private readonly access: Access,
    private readonly feed: FeedReader,
  ) {}

  onModuleInit(): void {
    this.door.onUpgrade('/ws', (upgrade) => this.accept(upgrade));
  }

  private async accept({ request, query, socket, head }: Upgrade): Promise<void> {
    const caller = await this.access.admit(request, FEED_RULE);
    const position = await this.feed.positionFor(caller, Object.fromEntries(query));
    this.sockets.handleUpgrade(request, socket, head, (client) =>
      this.feed.serve(caller, position, sinkFor(client)),
    );
  }
}
