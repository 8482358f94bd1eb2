import { fingerprintOf, waitInText } from '@muster/agent';
import { type Environment, launchOf } from '@muster/coding-agents';
import type { Assignment, Failure, HoldCause, Login, LoginRefusal } from '@muster/contracts';
import { hostname } from 'node:os';
import type { Ending } from './judge-turn';
import type { ReadyAgent } from './select-agent';

const TELLS_LOGINS_APART = /KEY|TOKEN|URL|_DIR$|HOME$|PROFILE|PROJECT|_USE_/;
const WINDOW =
  /(usage|spend|hour|weekly|session)[ _-]?limit|(hit|reached) your .{0,30}limit|out of .{0,10}usage/i;
const UNREACHABLE = /(unable to|cannot) connect|ECONNREFUSED|ENOTFOUND|fetch failed/i;

/** A coding agent of one user on one machine. Its saved tokens are left out, since it replaces them as it goes. */
export function loginOf(
  { profile, title }: ReadyAgent,
  { agent, env: given }: Assignment,
  env: Environment,
): Login {
  const variables = Object.entries(launchOf(profile, {}, { ...given, ...env }).env)
    .filter(([name]) => TELLS_LOGINS_APART.test(name))
    .sort(([a], [b]) => a.localeCompare(b));
  // OpenCode has a login for each provider, and names its models provider/model.
  const provider = profile === 'opencode' ? agent?.model?.split('/')[0] : undefined;
  return {
    fingerprint: fingerprintOf(profile, provider, hostname(), env.HOME, variables),
    name: `of ${title}${provider ? ` for ${provider}` : ''} on ${hostname()}`,
  };
}

/** What a failed turn says of the login. A model that was never reached is more likely a wrong address than down. */
export function refusalIn(
  ending: Ending,
  { reason, message }: Failure,
  { hasBeenReached, now }: { hasBeenReached: boolean; now: number },
): Omit<LoginRefusal, 'message'> | undefined {
  if (ending.kind !== 'answered' && ending.kind !== 'rejected') return undefined;
  const said = message.slice(message.indexOf('(') + 1);
  const causes: Partial<Record<Failure['reason'], HoldCause>> = {
    not_logged_in: 'bad_key',
    no_credit: 'no_credit',
    usage_limit: WINDOW.test(said) ? 'usage_window' : 'rate_limit',
    agent_unavailable: hasBeenReached || !UNREACHABLE.test(said) ? 'outage' : undefined,
  };
  const cause = causes[reason];
  const wait = waitInText(said, now);
  return cause && { cause, waitSeconds: wait && wait / 1000 };
}
