import {
  type Input,
  internalOperations,
  operations,
  type Output,
  type PullRequest,
  type Run,
  type RunRequest,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { type GitLabPush, GitLabService, type StartedPush } from './gitlab.service';
import { PublishingService } from './publishing.service';

@Controller()
export class PublishingController {
  constructor(
    private readonly publishing: PublishingService,
    private readonly gitLab: GitLabService,
  ) {}

  @Handles(operations.listNamespaces)
  listNamespaces({ credentialId }: Input<'listNamespaces'>): Promise<Output<'listNamespaces'>> {
    return this.gitLab.listNamespaces(credentialId);
  }

  @Handles(internalOperations.startGitLabPush)
  startGitLabPush(push: GitLabPush, request: RequestContext): Promise<StartedPush> {
    return this.gitLab.startPush(push, request);
  }

  @Handles(internalOperations.startPublishing)
  start(wanted: Omit<RunRequest, 'id'>, request: RequestContext): Promise<Run> {
    return this.publishing.start(wanted, request);
  }

  @Handles(operations.openPullRequest)
  openPullRequest(input: Input<'openPullRequest'>): Promise<PullRequest> {
    return this.publishing.openPullRequest(input);
  }
}
