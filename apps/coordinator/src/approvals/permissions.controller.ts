import {
  type Empty,
  type Grant,
  type Input,
  type InternalInput,
  internalOperations,
  operations,
  type Page,
  type RunnerInput,
  runnerProtocol,
  type Verdict,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { GrantsService } from './grants.service';
import { PermissionsService } from './permissions.service';

@Controller()
export class PermissionsController {
  constructor(
    private readonly permissions: PermissionsService,
    private readonly grants: GrantsService,
  ) {}

  @Handles(runnerProtocol.requestPermission)
  checkForRunner(input: RunnerInput<'requestPermission'>): Promise<Verdict> {
    return this.permissions.check(input);
  }

  @Handles(internalOperations.checkPermission)
  checkForGateway(input: InternalInput<'checkPermission'>): Promise<Verdict> {
    return this.permissions.check(input);
  }

  @Handles(operations.createGrant)
  grant(input: Input<'createGrant'>, request: RequestContext): Promise<Grant> {
    return this.grants.create(input, request);
  }

  @Handles(internalOperations.grantAsAgent)
  grantAsAgent(input: InternalInput<'grantAsAgent'>, request: RequestContext): Promise<Grant> {
    return this.grants.createAsAgent(input, request);
  }

  @Handles(operations.listGrants)
  list(input: Input<'listGrants'>): Promise<Page<Grant>> {
    return this.grants.list(input);
  }

  @Handles(operations.revokeGrant)
  async revoke(input: Input<'revokeGrant'>): Promise<Empty> {
    await this.grants.revoke(input);
    return {};
  }
}
