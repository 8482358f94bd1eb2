import { isLocalRepository } from '@muster/contracts';
import { Git } from '@muster/git';
import { resolve } from 'node:path';
import { CliError, EXIT } from '../../support/exit';

/** Where a local repository pushes to: the named remote, or else `origin`, or else its only one. */
export async function findRemote(repository: string, chosen: string | undefined): Promise<string> {
  const git = new Git({ cwd: repository });
  const names = (await git.run(['remote'])).split('\n').filter(Boolean);
  const name = chosen ?? (names.length === 1 ? names[0] : 'origin') ?? '';
  if (!names.includes(name)) {
    const message =
      names.length === 0
        ? `${repository} has no remote to push to. Add one with "git remote add origin URL".`
        : `${repository} has no remote "${name}". Choose from ${names.join(', ')} with --remote.`;
    throw new CliError(message, EXIT.badInput);
  }
  const url = await git.run(['remote', 'get-url', '--push', '--', name]);
  if (isLocalRepository(url)) return url.startsWith('file://') ? url : resolve(repository, url);
  if (!/^https?:/i.test(url)) return url;
  // The stack stores this URL, and a token may stand for the user as well as for the password.
  const bare = url.replace(/\/\/[^/]*@/, '//').replace(/\/+$/, '');
  // GitLab would redirect to this.
  return bare.endsWith('.git') ? bare : `${bare}.git`;
}
