import type { Feature } from '@muster/platform';
import { RunnersController } from './runners.controller';
import { RunnersRepository } from './runners.repository';
import { RunnersService } from './runners.service';

export const runnersFeature: Feature = {
  controllers: [RunnersController],
  providers: [RunnersRepository, RunnersService],
};
