import {
  type DraftRequest,
  type Input,
  internalOperations,
  operations,
  type PlanDraft,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { DraftReader } from './draft-reader';
import { type DraftCall, DraftsService } from './drafts.service';

@Controller()
export class DraftsController {
  constructor(
    private readonly drafts: DraftsService,
    private readonly reader: DraftReader,
  ) {}

  @Handles(internalOperations.startDraft)
  start(input: DraftRequest, request: RequestContext): Promise<PlanDraft> {
    return this.drafts.start(input, request);
  }

  @Handles(operations.getDraft)
  async get(input: Input<'getDraft'>): Promise<PlanDraft> {
    return (await this.reader.read(input)).draft;
  }

  @Handles(internalOperations.draftForRun)
  async draftForRun(call: DraftCall): Promise<{ draft: PlanDraft | null }> {
    return { draft: await this.drafts.draftForRun(call) };
  }
}
