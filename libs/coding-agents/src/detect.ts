import { ACP_PROFILES, type AcpProfileName } from '@muster/contracts';
import { findAdapter, installCommand } from './adapters';
import { findProgram, type Machine } from './machine';
import { PROFILES } from './profiles';

export interface DetectedAgent {
  profile: AcpProfileName;
  title: string;
  /** Its own program is on PATH. Every adapter brings a copy, so it can work without. */
  installed: boolean;
  /** The path of the command that speaks ACP for it. */
  adapter: string | null;
  /** Completes "logged in with …". Null when no login can be seen, though there may be one. */
  login: string | null;
  /** A sentence that says how to log in. */
  loginHint: string;
  /** The shell command that installs its adapter. */
  installCommand: string;
}

export async function detectAgent(profile: AcpProfileName, machine: Machine): Promise<DetectedAgent> {
  const { title, program, loginHint, findLogin } = PROFILES[profile];
  const [path, adapter, login] = await Promise.all([
    findProgram(program, machine.env),
    findAdapter(profile, machine),
    findLogin(machine.env, process.platform),
  ]);
  return {
    profile,
    title,
    installed: path !== null,
    adapter,
    login,
    loginHint,
    installCommand: installCommand(profile, machine.home),
  };
}

/** Looks at files and variables only: it starts no agent and uses no network. */
export function detectAgents(machine: Machine): Promise<DetectedAgent[]> {
  return Promise.all(ACP_PROFILES.map((profile) => detectAgent(profile, machine)));
}

/**
 * The agent for a prompt that names none. Of those that are logged in: the first that is ready, else the first
 * whose program is there, else the first. Its `adapter` is null when that has to be installed.
 */
export function chooseAgent(detected: readonly DetectedAgent[]): DetectedAgent | undefined {
  const loggedIn = detected.filter(({ login }) => login !== null);
  return (
    loggedIn.find(({ adapter }) => adapter !== null) ??
    loggedIn.find(({ installed }) => installed) ??
    loggedIn[0]
  );
}
