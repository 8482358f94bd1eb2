import { Bus, request } from '@muster/bus';
import {
  type Input,
  internalOperations,
  NATS_PATH,
  operations,
  type Output,
  SUBJECTS,
} from '@muster/contracts';
import { Handles, type RequestContext } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { randomBytes, randomUUID } from 'node:crypto';
import { SignIn } from '../tokens/sign-in';

@Controller()
export class JoinController {
  constructor(
    private readonly signIn: SignIn,
    private readonly bus: Bus,
  ) {}

  @Handles(operations.joinRunners)
  async join(input: Input<'joinRunners'>, { actor }: RequestContext): Promise<Output<'joinRunners'>> {
    const login = input.login ?? { user: randomUUID(), password: randomBytes(24).toString('hex') };
    const { role, projects } = await this.signIn.named(actor);
    const mayAdopt = role === 'admin' && projects === null;
    await request(this.bus, internalOperations.claimRunnerId, { ...login, mayAdopt });
    return { ...login, natsUrl: NATS_PATH, inboxPrefix: SUBJECTS.runnerInbox(login.user) };
  }

  @Handles(operations.listRunnerRepositories)
  async listRepositories({
    projectId,
    ...page
  }: Input<'listRunnerRepositories'>): Promise<Output<'listRunnerRepositories'>> {
    const { items, nextCursor } =
      projectId === undefined
        ? await request(this.bus, operations.listProjects, page)
        : {
            items: [await request(this.bus, internalOperations.readProject, { projectId })],
            nextCursor: null,
          };
    return {
      items: items.map(({ id, status, gitConfig }) => ({
        projectId: id,
        url: status === 'archived' ? null : (gitConfig?.url ?? null),
        hasCredential: gitConfig?.credentialId !== undefined,
      })),
      nextCursor,
    };
  }
}
