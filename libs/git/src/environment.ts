export type Environment = Readonly<Record<string, string | undefined>>;

/** The GIT_ variables that say who the user is and how to reach a remote. The rest could redirect a command. */
const KEPT_GIT_VARIABLE =
  /^GIT_(SSH|ASKPASS$|SSL_|PROXY_|HTTP_|LFS_|EXEC_PATH$|ALLOW_PROTOCOL$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|(AUTHOR|COMMITTER)_(NAME|EMAIL)$)/;

/** A repository's hooks inherit git's environment, so Muster's token and the model keys stay out of it. */
function isPassedOn(name: string): boolean {
  if (name.startsWith('GIT_')) return KEPT_GIT_VARIABLE.test(name);
  return !name.startsWith('MUSTER_') && !name.endsWith('_API_KEY');
}

export function gitEnvironment(inherited: Environment): Environment {
  return {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => isPassedOn(name))),
    // Some of git's messages are parsed.
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS_REQUIRE: 'never',
    GIT_OPTIONAL_LOCKS: '0',
  };
}

/** Overrides for the user's settings that would run a program, wait for a person or widen a command. */
export const FIXED_CONFIG: Readonly<Record<string, string>> = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'core.safecrlf': 'false',
  'fetch.recurseSubmodules': 'no',
  'gc.auto': '0',
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': '120',
  'log.showSignature': 'false',
  'maintenance.auto': 'false',
  'protocol.ext.allow': 'never',
  'push.followTags': 'false',
  'push.gpgSign': 'false',
  'push.recurseSubmodules': 'no',
  'rerere.enabled': 'false',
  'submodule.recurse': 'false',
};
