import type { Feature } from '@muster/platform';
import { ManifestsController } from './manifests.controller';
import { ManifestsService } from './manifests.service';
import { McpServersRepository } from './mcp-servers.repository';

export const manifestsFeature: Feature = {
  controllers: [ManifestsController],
  providers: [ManifestsService, McpServersRepository],
};
