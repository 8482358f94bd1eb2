import type { Endpoint } from '@muster/contracts';
import { execa } from 'execa';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../environment';
import { type Access, quote } from './access';

const START_TIMEOUT_MS = 30_000;
/** Ends the agent when its input closes, which also happens if this process is killed. */
const KEEPER = 'echo ready; read -r _; kill "$SSH_AGENT_PID"';

interface KeyLogin {
  endpoint: Endpoint;
  key: string;
  env: Environment;
  /** The user's own way to start ssh, as shell text. */
  ssh: string;
}

/** Git calls ssh with `[options] [user@]host command`. Another host gets what the user's own ssh would send. */
function wrapperScript({ endpoint, ssh }: KeyLogin, options: string[]): string {
  const own = `${endpoint.hostname.replace(/^\[|\]$/g, '')} ${endpoint.port}`;
  return `port=22 previous= destination=
for word; do
  if [ "$previous" = -p ]; then port=$word; fi
  destination=$previous previous=$word
done
if [ "$(printf %s "\${destination##*@}" | tr A-Z a-z) $port" = ${quote(own)} ]; then
  set -- ${options.map((option) => `-o ${quote(option)}`).join(' ')} "$@"
fi
${ssh} "$@"
`;
}

/** Holds a key in an ssh-agent of its own, so that it is never on disk. Host keys are checked as ever. */
export async function openKeyAccess(folder: string, login: KeyLogin): Promise<Access> {
  const socket = join(folder, 'socket');
  const publicKey = join(folder, 'key.pub');
  const wrapper = join(folder, 'ssh');
  const shared = { env: { ...login.env, SSH_AUTH_SOCK: socket }, extendEnv: false };
  const agent = execa('ssh-agent', ['-a', socket, '/bin/sh', '-c', KEEPER], {
    ...shared,
    detached: true,
    stderr: 'ignore',
    reject: false,
  });
  const close = async (): Promise<void> => {
    agent.stdin.end();
    await agent;
  };
  try {
    const ready = once(agent.stdout, 'data', { signal: AbortSignal.timeout(START_TIMEOUT_MS) });
    if (!Array.isArray(await Promise.race([ready, agent])))
      throw new Error("ssh-agent could not be started. Install OpenSSH's client on the runner.");
    const limited = { ...shared, timeout: START_TIMEOUT_MS };
    await execa('ssh-add', ['-q', '-'], { ...limited, input: login.key });
    await writeFile(publicKey, (await execa('ssh-add', ['-L'], limited)).stdout);
    const options = [`IdentityAgent="${socket}"`, `IdentityFile="${publicKey}"`, 'IdentitiesOnly=yes'];
    const guards = ['BatchMode=yes', 'ForwardAgent=no', 'ControlPath=none'];
    await writeFile(wrapper, wrapperScript(login, [...options, ...guards]));
    return {
      config: {},
      env: { GIT_SSH_COMMAND: `/bin/sh ${quote(wrapper)}`, GIT_SSH_VARIANT: 'ssh' },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
