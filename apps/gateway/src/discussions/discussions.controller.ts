import { Bus, request } from '@muster/bus';
import {
  type Discussion,
  HUMAN,
  type Input,
  internalOperations,
  isLocalRepository,
  MusterError,
  operations,
  PRIORITIES,
  workspaceOffBase,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { requireParticipants } from './participants';

@Controller()
export class DiscussionsController {
  constructor(private readonly bus: Bus) {}

  @Handles(operations.createDiscussion)
  async create(input: Input<'createDiscussion'>, context: RequestContext): Promise<Discussion> {
    const { repo, budget, timeout, priority = PRIORITIES.normal, origin, ...terms } = input;
    const { projectId, boss, decide = boss ? 'boss' : undefined } = terms;
    if (boss && decide !== 'boss')
      throw MusterError.at('boss', `A boss does not go with "${decide}". Leave one out.`);
    const { gitConfig } = await request(this.bus, internalOperations.readProject, { projectId });
    await requireParticipants(this.bus, projectId, terms);

    const repository = repo && repo !== gitConfig?.url ? { url: repo } : gitConfig;
    const run = {
      priority,
      // A repository on a local path can be reached from its own host only.
      demands: repository && isLocalRepository(repository.url) ? { hostname: origin?.hostname } : {},
      origin,
      planBudget: budget,
      timeoutSeconds: timeout,
      workspace: repository ? workspaceOffBase('discussion', repository, 'Discuss') : undefined,
    };
    const order = { ...terms, decide, startedBy: context.actor ?? HUMAN, run };
    const { idempotencyKey } = context;
    return request(this.bus, internalOperations.startDiscussion, { order }, { idempotencyKey });
  }
}
