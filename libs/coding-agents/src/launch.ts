import type { AcpProfileName } from '@muster/contracts';
import { type Environment, parseSettings, readSettings } from './machine';
import { PROFILES } from './profiles';
import type { AgentSettings, Launch, ProjectFolders, Rules } from './profiles/profile';

const SECRET_NAME =
  /(key|token|secret|password|passphrase|headers|authorization)$|bearer|^(access|refresh)$/i;
const MAX_SECRET_DEPTH = 8;

function variablesFor(profile: AcpProfileName, env: Environment): Record<string, string> {
  const patterns = PROFILES[profile].variables(env);
  const isHanded = (name: string): boolean =>
    patterns.some((pattern) =>
      pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
    );
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isHanded(name) ? [[name, value]] : [])),
  );
}

/** How to start a coding agent. Of the runner's environment, it gets only what its profile names. */
export function launchOf(profile: AcpProfileName, agent: AgentSettings, env: Environment): Launch {
  const launch = PROFILES[profile].launch(agent, env);
  return { ...launch, env: { ...variablesFor(profile, env), ...launch.env } };
}

/** The project's own rules for this agent's tools, if it has such a thing. For `launchOf`. */
export async function rulesOf(profile: AcpProfileName, folders: ProjectFolders): Promise<Rules | undefined> {
  return PROFILES[profile].readRules?.(folders);
}

function secretsIn(settings: object, depth = 0): string[] {
  if (depth > MAX_SECRET_DEPTH) return [];
  return Object.entries(settings).flatMap(([name, value]: [string, unknown]) => {
    if (typeof value === 'object' && value !== null) return secretsIn(value, depth + 1);
    if (typeof value !== 'string') return [];
    if (value.startsWith('{')) return secretsIn(parseSettings(value), depth + 1);
    return SECRET_NAME.test(name) ? [value.trim()] : [];
  });
}

/** The keys and tokens that this agent can read, in its variables and its login files. */
export async function secretsOf(profile: AcpProfileName, env: Environment): Promise<string[]> {
  const files = await Promise.all(PROFILES[profile].credentialFiles(env).map(readSettings));
  const secrets = [variablesFor(profile, env), ...files].flatMap((settings) => secretsIn(settings));
  return [...new Set(secrets)];
}
