import {
  type Empty,
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Output,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { ManifestsService } from './manifests.service';

@Controller()
export class ManifestsController {
  constructor(private readonly manifests: ManifestsService) {}

  @Handles(internalOperations.saveTeam)
  async apply(input: InternalInput<'saveTeam'>, request: RequestContext): Promise<Output<'applyManifest'>> {
    return { items: await this.manifests.apply(input, request) };
  }

  @Handles(operations.removeMcpServer)
  async removeMcpServer(input: Input<'removeMcpServer'>): Promise<Empty> {
    await this.manifests.removeMcpServer(input);
    return {};
  }

  @Handles(operations.listMcpServers)
  listMcpServers(input: Input<'listMcpServers'>): Promise<Output<'listMcpServers'>> {
    return this.manifests.listMcpServers(input);
  }
}
