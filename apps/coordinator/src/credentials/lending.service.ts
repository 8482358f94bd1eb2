import { endpointOf, type LentCredential, type RunnerInput } from '@muster/contracts';
import { Database } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { underLease } from '../leases/lease-rules';
import { CredentialsService } from './credentials.service';
import { type Borrower, LendingRepository } from './lending.repository';

/** A project's choice holds for every repository on the host of its own. */
export function projectChoiceFor(url: string, gitConfig: Borrower['gitConfig']): string | undefined {
  return gitConfig && endpointOf(gitConfig.url)?.host === endpointOf(url)?.host
    ? gitConfig.credentialId
    : undefined;
}

/** Lends credentials to runners. The host comes from the stored run, and never from the runner. */
@Injectable()
export class LendingService {
  constructor(
    private readonly database: Database,
    private readonly repository: LendingRepository,
    private readonly credentials: CredentialsService,
  ) {}

  async lend({ repository, ...lease }: RunnerInput<'borrowCredential'>): Promise<LentCredential | null> {
    const run = underLease(lease, await this.repository.findBorrower(this.database, lease));
    const [url, chosenId] =
      repository === 'target' ? [run.targetUrl, run.targetCredentialId] : [run.workspaceUrl, null];
    if (url === null) return null;
    const row = await this.credentials.findFor(url, chosenId ?? projectChoiceFor(url, run.gitConfig));
    return row ? this.credentials.use(row) : null;
  }
}
