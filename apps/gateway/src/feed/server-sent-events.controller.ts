import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { finished } from 'node:stream';
import { Access } from '../tokens/access';
import { FEED_RULE, FeedReader } from './feed-reader';

@Controller()
export class ServerSentEventsController {
  constructor(
    private readonly access: Access,
    private readonly feed: FeedReader,
  ) {}

  @Get('api/events')
  async follow(@Req() { headers, query, raw }: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.admit(raw, FEED_RULE);
    // A browser that reconnects repeats its first URL, so the header is the newer of the two.
    const resumeAt = headers['last-event-id'];
    const position = await this.feed.positionFor(caller, {
      ...(query as object),
      ...(resumeAt && { after: resumeAt }),
    });

    const response = reply.hijack().raw;
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
      'muster-feed-position': position.after,
    });
    response.write(': connected\n\n');
    this.feed.serve(caller, position, {
      send: (events) => {
        const text = events.map(
          (event) => `id: ${event.seq}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
        );
        return new Promise((resolve) => response.write(text.join(''), () => resolve()));
      },
      keepAlive: () => response.write(': keep-alive\n\n'),
      drop: () => response.destroy(),
      // Unlike the `close` event, this also fires for a client that has left already.
      onClose: (listener) => finished(response, listener),
    });
  }
}
