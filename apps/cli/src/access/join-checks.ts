import type { MusterClient } from '@muster/client';
import { detectAgents, type DetectedAgent } from '@muster/coding-agents';
import { allItems, LIMITS, messageOf } from '@muster/contracts';
import { Git, listRemoteRefs } from '@muster/git';
import { musterHome } from '@muster/local-stack';
import { tmpdir } from 'node:os';
import { isAbsolute } from 'node:path';
import pLimit from 'p-limit';

const GIT_TIMEOUT_MS = 10_000;
const GIT_CHECKS_AT_ONCE = 8;
const MOST_REPOSITORIES = 24;

export interface Finding {
  /** `fix`: runs will fail here. `note`: some work will not come here, or could not be checked. */
  verdict: 'ok' | 'note' | 'fix';
  subject: string;
  detail: string;
}

function adviceFor(url: string): string {
  return /^https?:/.test(url)
    ? 'Log git in to that host with a credential helper, or store a credential for the project.'
    : `Run "git ls-remote ${url}" once to accept the host's key, and load a key that it accepts with ssh-add.`;
}

async function checkRepository(projectId: string, url: string, hasCredential: boolean): Promise<Finding> {
  const subject = `project ${projectId}`;
  if (hasCredential)
    return {
      verdict: 'note',
      subject,
      detail: `${url} is not checked: its stored credential comes only with a run.`,
    };
  try {
    await listRemoteRefs(new Git({ cwd: tmpdir(), unattended: true }), url, ['HEAD'], {
      timeoutMs: GIT_TIMEOUT_MS,
    });
    return { verdict: 'ok', subject, detail: `git can read ${url}.` };
  } catch (error) {
    if (isAbsolute(url) || url.startsWith('file:')) {
      const detail = `${url} is not a repository on this machine. To work on it here, use a URL that all runners reach.`;
      return { verdict: 'note', subject, detail };
    }
    const [reason] = messageOf(error).split('\n');
    return { verdict: 'fix', subject, detail: `git cannot read ${url} (${reason}). ${adviceFor(url)}` };
  }
}

async function checkRepositories(client: MusterClient): Promise<Finding[]> {
  const projects = await allItems((cursor) =>
    client.listRunnerRepositories({ cursor, limit: LIMITS.pageSize }),
  );
  const limit = pLimit(GIT_CHECKS_AT_ONCE);
  const all = projects.flatMap(({ url, ...project }) => (url === null ? [] : [{ url, ...project }]));
  const findings = await Promise.all(
    all
      .slice(-MOST_REPOSITORIES)
      .map(({ projectId, url, hasCredential }) => limit(checkRepository, projectId, url, hasCredential)),
  );
  const detail = `Only the newest ${MOST_REPOSITORIES} of ${all.length} repositories were checked.`;
  return all.length > MOST_REPOSITORIES
    ? [...findings, { verdict: 'note', subject: 'git', detail }]
    : findings;
}

function checkAgent({ title: subject, login, adapter, loginHint, installCommand }: DetectedAgent): Finding {
  if (!login) return { verdict: 'fix', subject, detail: `No login was found. ${loginHint}` };
  if (!adapter)
    return { verdict: 'fix', subject, detail: `Its ACP adapter is missing. Run: ${installCommand}` };
  return { verdict: 'ok', subject, detail: `Logged in with ${login}.` };
}

async function checkAgents(profile: string | undefined): Promise<Finding[]> {
  const detected = await detectAgents({ env: process.env, home: musterHome() });
  const present = detected.filter((agent) => agent.installed || agent.adapter || agent.profile === profile);
  if (present.length > 0) return present.map(checkAgent);
  const titles = detected.map(({ title }) => title).join(', ');
  const detail = `None is installed, so prompts for one will go elsewhere. Muster knows ${titles}.`;
  return [{ verdict: 'note', subject: 'coding agents', detail }];
}

/** Whether this machine can do the work that its token may bring. It changes nothing, and starts no agent. */
export async function checkMachine(client: MusterClient, profile: string | undefined): Promise<Finding[]> {
  return (await Promise.all([checkRepositories(client), checkAgents(profile)])).flat();
}
