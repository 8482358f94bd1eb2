import { describeCredential } from '@muster/contracts';
import type { Login } from './login';

const NO_LOGIN = /could not read (Username|Password) for/;
const REFUSED = /Authentication failed for|returned error: 40[13]|Permission denied \(publickey/;
const UNKNOWN_HOST_KEY = /Host key verification failed/;
const REDIRECTED = /returned error: 30\d/;
const HIDDEN =
  /[Rr]epository .*not found|could not be found or you don't have permission|Permission to .* denied/;

/** Whether git failed for want of a login that the host accepts. */
export function isLoginFailure(message: string): boolean {
  return NO_LOGIN.test(message) || REFUSED.test(message);
}

/** What to do about a failed command, if its login is the cause. */
export function loginAdvice(stderr: string, login: Login | undefined): string | undefined {
  if (UNKNOWN_HOST_KEY.test(stderr))
    return "Check the host's key, and add it to ~/.ssh/known_hosts on the machine that ran this.";
  if (!login) {
    return isLoginFailure(stderr)
      ? 'No stored credential was used. Log git in on that machine. For runners, "muster credentials add" stores one for an https or SSH host.'
      : undefined;
  }
  const { credential } = login;
  const used = `the ${describeCredential(credential)}`;
  if (REDIRECTED.test(stderr))
    return `The host redirects, and ${used} follows no redirect. Use the repository's present URL, with its ".git".`;
  if (NO_LOGIN.test(stderr))
    return `Another host wants a login, and ${used} is for ${credential.host} alone.`;
  return REFUSED.test(stderr) || HIDDEN.test(stderr)
    ? `Muster used ${used} for ${credential.host}, and for no other host. Check that it is still valid and may read and write the repository, or store another with "muster credentials add".`
    : undefined;
}
