import {
  type Empty,
  internalOperations,
  type Lease,
  MusterError,
  type ParsedInputOf,
} from '@muster/contracts';
import { Handles, hashToken } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { type LeaseHolder, RunnerAccessRepository } from './runner-access.repository';

const START_AFRESH = "delete the file runner-id in the runner's state folder (under MUSTER_HOME/runners)";

@Controller()
export class RunnerAccessController {
  constructor(private readonly repository: RunnerAccessRepository) {}

  @Handles(internalOperations.claimRunnerId)
  async claim({
    user,
    password,
    mayAdopt,
  }: ParsedInputOf<typeof internalOperations.claimRunnerId>): Promise<Empty> {
    const hash = hashToken(password);
    const stored = await this.repository.claim(user, hash, mayAdopt);
    if (stored?.equals(hash)) return {};
    throw new MusterError(
      'forbidden',
      stored
        ? `The runner id ${user} has another password. To join as a new runner, ${START_AFRESH}.`
        : `The runner id ${user} is from before runners had passwords. Join once with an admin token, or ${START_AFRESH}.`,
    );
  }

  @Handles(internalOperations.findLeaseHolder)
  findHolder(lease: Lease): Promise<LeaseHolder> {
    return this.repository.findHolder(lease);
  }
}
