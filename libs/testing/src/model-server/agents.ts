import { execaSync } from 'execa';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import which from 'which';
import { REPOSITORY_ROOT, type Sandbox } from '../sandbox';

const ADAPTER = 'claude-agent-acp';

/** What `ip link set lo up` does (SIOCSIFFLAGS with IFF_UP). Every Debian has Perl, but not every one has `ip`. */
const RAISE_LOOPBACK_AND_RUN =
  'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $request = pack("a16 s x22", "lo", 1)) or die "loopback: $!"; exec { $ARGV[0] } @ARGV';

/** The words that run a command in a new network namespace that has only loopback. */
export function namespacePrefix(): [string, ...string[]] {
  return [
    which.sync('unshare'),
    '--map-root-user',
    '--net',
    which.sync('perl'),
    '-e',
    RAISE_LOOPBACK_AND_RUN,
    '--',
  ];
}

/** False on macOS, and on a Linux that allows no user namespaces, as in most containers. */
export function canIsolateNetwork(): boolean {
  try {
    const [file, ...args] = namespacePrefix();
    execaSync(file, [...args, process.execPath, '--version'], { env: {}, extendEnv: false });
    return true;
  } catch {
    return false;
  }
}

function addAdapter(sandbox: Sandbox, words: string[]): void {
  const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(join(sandbox.bin, ADAPTER), `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
}

/** A Unix socket is a file, so it is reachable from any network namespace. */
async function relayTo(port: number, folder: string): Promise<Server> {
  const relay = createServer((inner) => pipeline(inner, connect(port, '127.0.0.1'), inner, () => undefined));
  await once(relay.listen(join(folder, `${port}.sock`)), 'listening');
  return relay;
}

/** Puts the real Claude Code adapter on the sandbox's PATH. Of the whole network, it can reach only these servers of the test. */
export async function addRealAgent(
  sandbox: Sandbox,
  ...servers: { url: string }[]
): Promise<{ close(): void }> {
  const ports = servers.map(({ url }) => Number(new URL(url).port));
  const relays = await Promise.all(ports.map((port) => relayTo(port, sandbox.root)));
  const inside = [process.execPath, join(__dirname, 'inside-namespace.mjs'), ports.join(), sandbox.root];
  // Inside, every user is root, and Claude Code refuses a /tmp/claude-0 that belongs to the real one.
  const temporary = sandbox.folder('agent-tmp');
  addAdapter(sandbox, [
    ...['env', `TMPDIR=${temporary}`, `CLAUDE_CODE_TMPDIR=${temporary}`],
    ...namespacePrefix(),
    ...inside,
    join(REPOSITORY_ROOT, 'node_modules', '.bin', ADAPTER),
  ]);
  return { close: () => relays.forEach((relay) => relay.close()) };
}

/** Puts `scripted-agent.mjs` on the sandbox's PATH, in the place of the Claude Code adapter. */
export function addScriptedAgent(sandbox: Sandbox, quirk?: string): void {
  addAdapter(sandbox, [process.execPath, join(__dirname, 'scripted-agent.mjs'), ...(quirk ? [quirk] : [])]);
}
