import type { Feature } from '@muster/platform';
import { FeedReader } from './feed-reader';
import { ServerSentEventsController } from './server-sent-events.controller';
import { WebSocketFeed } from './web-socket-feed';

export const feedFeature: Feature = {
  controllers: [ServerSentEventsController],
  providers: [FeedReader, WebSocketFeed],
};
