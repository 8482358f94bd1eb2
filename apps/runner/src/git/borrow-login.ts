import type { RunContext } from '@muster/client/runner';
import { endpointOf, hasErrorCode, type RunnerInput } from '@muster/contracts';
import { GitError, type Login } from '@muster/git';

/** Undefined if no credential is stored for the repository. Git then logs in as it does on this machine. */
export async function borrowLogin(
  context: RunContext,
  repository: RunnerInput<'borrowCredential'>['repository'],
  url: string,
): Promise<Login | undefined> {
  if (!endpointOf(url)) return undefined;
  try {
    const { credential } = await context.ask('borrowCredential', { repository });
    if (!credential) return undefined;
    context.mask('', [credential.secret]);
    return { credential, url };
  } catch (error) {
    throw hasErrorCode(error, 'invalid_state') ? new GitError(error.message, true) : error;
  }
}
