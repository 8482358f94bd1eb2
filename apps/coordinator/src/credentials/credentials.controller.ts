import {
  type Credential,
  type Empty,
  type Input,
  internalOperations,
  type LentCredential,
  operations,
  type OutputOf,
  type Page,
  type RunnerInput,
  runnerProtocol,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { CredentialsService } from './credentials.service';
import { LendingService } from './lending.service';

@Controller()
export class CredentialsController {
  constructor(
    private readonly credentials: CredentialsService,
    private readonly lending: LendingService,
  ) {}

  @Handles(operations.createCredential)
  create(input: Input<'createCredential'>, request: RequestContext): Promise<Credential> {
    return this.credentials.create(input, request);
  }

  @Handles(operations.listCredentials)
  list(input: Input<'listCredentials'>): Promise<Page<Credential>> {
    return this.credentials.list(input);
  }

  @Handles(operations.removeCredential)
  async remove({ credentialId }: Input<'removeCredential'>): Promise<Empty> {
    await this.credentials.remove(credentialId);
    return {};
  }

  @Handles(internalOperations.resealCredentials)
  rotate(): Promise<OutputOf<typeof internalOperations.resealCredentials>> {
    return this.credentials.rotate();
  }

  @Handles(runnerProtocol.borrowCredential)
  async lend(input: RunnerInput<'borrowCredential'>): Promise<{ credential: LentCredential | null }> {
    return { credential: await this.lending.lend(input) };
  }
}
