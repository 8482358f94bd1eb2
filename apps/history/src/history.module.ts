import { Module } from '@nestjs/common';
import { FeedController } from './feed/feed.controller';
import { FeedRepository } from './feed/feed.repository';
import { TranscriptsController } from './transcripts/transcripts.controller';
import { TranscriptsRepository } from './transcripts/transcripts.repository';

@Module({
  controllers: [FeedController, TranscriptsController],
  providers: [FeedRepository, TranscriptsRepository],
})
export class HistoryModule {}
