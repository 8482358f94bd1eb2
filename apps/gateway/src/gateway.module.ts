import { Module } from '@nestjs/common';
import { FeedReader } from './feed/feed-reader';
import { ServerSentEventsController } from './feed/server-sent-events.controller';
import { WebSocketFeed } from './feed/web-socket-feed';
import { ApiRoutes } from './http/api-routes';
import { ProblemFilter } from './http/problems';
import { ParkedMessagesController } from './maintenance/parked-messages.controller';
import { ProbesController } from './maintenance/probes.controller';
import { ListAgentsTool } from './mcp/list-agents.tool';
import { McpEndpoint } from './mcp/mcp-endpoint';
import { SpawnAgentsTool } from './mcp/spawn-agents.tool';
import { PlanSubmission } from './plans/plan-submission';
import { PlansController } from './plans/plans.controller';
import { JoinController } from './runners/join.controller';
import { Access } from './tokens/access';
import { TokensRepository } from './tokens/tokens.repository';
import { TranscriptsController } from './transcripts/transcripts.controller';

@Module({
  controllers: [
    ServerSentEventsController,
    ParkedMessagesController,
    ProbesController,
    PlansController,
    JoinController,
    TranscriptsController,
  ],
  providers: [
    FeedReader,
    WebSocketFeed,
    ApiRoutes,
    ProblemFilter,
    ListAgentsTool,
    McpEndpoint,
    SpawnAgentsTool,
    PlanSubmission,
    Access,
    TokensRepository,
  ],
})
export class GatewayModule {}
