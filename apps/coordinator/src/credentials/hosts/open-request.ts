import type { LentCredential, PullRequest } from '@muster/contracts';
import type { Forge, Proposal } from './forge';
import { GitHub, isHostedByGitHub } from './github';
import { GitLab } from './gitlab';
import { HostApi } from './host-api';

async function identifyForge(api: HostApi, path: string): Promise<Forge> {
  const gitLab = new GitLab(api);
  return !isHostedByGitHub(api.credential.host) && (await gitLab.answersFor(path)) ? gitLab : new GitHub(api);
}

/** A request that is open for the branch stays as it is: people may have edited it. */
export async function openRequest(token: LentCredential, proposal: Proposal): Promise<PullRequest> {
  const forge = await identifyForge(new HostApi(token), proposal.path);
  const open = await forge.findRequest(proposal);
  if (open) return { ...open, created: false };
  try {
    return { ...(await forge.createRequest(proposal)), created: true };
  } catch (error) {
    // Someone else was quicker, or only the answer was lost.
    const rival = await forge.findRequest(proposal).catch(() => undefined);
    if (rival) return { ...rival, created: false };
    throw error;
  }
}
