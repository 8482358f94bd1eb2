import { LLM_PROVIDERS, type LlmProvider, messageOf, PROVIDER_VARIABLES } from '@muster/contracts';
import { Git } from '@muster/git';
import { DEFAULT_PORT, neededInstallation, whyPortIsUnusable } from '@muster/local-stack';
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Finding } from './findings';

const OLDEST = { node: '20.19', git: '2.30' };
const GB = 1e9;
const LOW_DISK = 5 * GB;
const TOO_LITTLE_DISK = GB / 2;

function checkVersion(subject: keyof typeof OLDEST, version: string): Finding {
  const isRecent = version.localeCompare(OLDEST[subject], 'en', { numeric: true }) >= 0;
  return isRecent
    ? { verdict: 'ok', subject, detail: version }
    : { verdict: 'fix', subject, detail: `${version} is too old. Install ${OLDEST[subject]} or later.` };
}

export async function checkPrograms(): Promise<Finding[]> {
  const git = await new Git({ cwd: tmpdir(), unattended: true }).run(['--version']).then(
    (text) => checkVersion('git', /\d[\d.]*/.exec(text)?.[0] ?? '0'),
    (error: unknown): Finding => ({ verdict: 'fix', subject: 'git', detail: messageOf(error) }),
  );
  return [checkVersion('node', process.versions.node), git];
}

export async function checkServers(home: string): Promise<Finding> {
  const subject = 'servers';
  try {
    const missing = await neededInstallation(home);
    return missing
      ? { verdict: 'fix', subject, detail: `Muster needs ${missing.what}. Run "muster setup".` }
      : { verdict: 'ok', subject, detail: 'PostgreSQL, NATS and Redis are installed.' };
  } catch (error) {
    return { verdict: 'fix', subject, detail: messageOf(error) };
  }
}

export async function checkPort(): Promise<Finding> {
  const problem = await whyPortIsUnusable(DEFAULT_PORT);
  const subject = `port ${DEFAULT_PORT}`;
  return problem
    ? {
        verdict: 'note',
        subject,
        detail: `It cannot be used (${problem}). Start with "muster up --port 0" to take a free one.`,
      }
    : { verdict: 'ok', subject, detail: 'It is free.' };
}

export function checkDisk(home: string): Finding {
  let folder = home;
  while (!existsSync(folder)) folder = dirname(folder);
  const subject = 'disk';
  try {
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
    accessSync(folder, constants.W_OK);
  } catch (error) {
    return {
      verdict: 'fix',
      subject,
      detail: `${home} cannot be written (${messageOf(error)}). Set MUSTER_HOME to a folder of yours.`,
    };
  }
  const { bavail, bsize } = statfsSync(folder);
  const free = bavail * bsize;
  const detail = `${(free / GB).toFixed(1)} GB are free for ${home}.`;
  if (free >= LOW_DISK) return { verdict: 'ok', subject, detail };
  const advice =
    'Each task under way needs a worktree. Make room, or move MUSTER_HOME while the stack is down.';
  return { verdict: free < TOO_LITTLE_DISK ? 'fix' : 'note', subject, detail: `${detail} ${advice}` };
}

export function checkSecretFiles(home: string): Finding[] {
  return ['connection.json', 'secrets.json', 'credentials.key']
    .map((name) => join(home, name))
    .filter((path) => existsSync(path) && (statSync(path).mode & 0o077) !== 0)
    .map((path) => ({
      verdict: 'fix',
      subject: 'secrets',
      detail: `Other users can read ${path}. Run: chmod 600 ${path}`,
    }));
}

/** The variable that a provider lacks, if any. A server of one's own needs an address, and maybe no key. */
export function missingVariable(provider: LlmProvider, env: NodeJS.ProcessEnv): string | undefined {
  const needed = PROVIDER_VARIABLES[provider][provider === 'openai-compatible' ? 'urls' : 'keys'];
  return needed.some((name) => env[name]?.trim()) ? undefined : needed[0];
}

/** It asks no provider, so it cannot tell whether a key is good. */
export function checkKeys(env: NodeJS.ProcessEnv): Finding {
  const subject = 'model keys';
  const ready = LLM_PROVIDERS.filter((provider) => !missingVariable(provider, env));
  if (ready.length > 0) return { verdict: 'ok', subject, detail: `Set for ${ready.join(', ')}.` };
  const names = LLM_PROVIDERS.map((provider) => missingVariable(provider, env)).join(', ');
  return { verdict: 'note', subject, detail: `None is set. The built-in agent needs one of ${names}.` };
}
