import type { Feature } from '@muster/platform';
import { ReleasedWorkspaces } from './released-workspaces';
import { ReleasedWorkspacesTable } from './released-workspaces.migration';
import { RunnersController } from './runners.controller';
import { RunnersRepository } from './runners.repository';
import { RunnersService } from './runners.service';

export const runnersFeature: Feature = {
  controllers: [RunnersController],
  providers: [ReleasedWorkspaces, RunnersRepository, RunnersService],
  migrations: [ReleasedWorkspacesTable],
};
