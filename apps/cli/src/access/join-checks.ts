import type { MusterClient } from '@muster/client';
import { allItems, LIMITS, messageOf } from '@muster/contracts';
import { Git, listRemoteRefs } from '@muster/git';
import { tmpdir } from 'node:os';
import { isAbsolute } from 'node:path';
import pLimit from 'p-limit';
import { checkCodingAgents } from '../doctor/coding-agents';
import type { Finding } from '../doctor/findings';

const GIT_TIMEOUT_MS = 10_000;
const GIT_CHECKS_AT_ONCE = 8;
const MOST_REPOSITORIES = 24;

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

/** Whether this machine can do the work that its token may bring. It changes nothing, and starts no agent. */
export async function checkMachine(client: MusterClient, profile: string | undefined): Promise<Finding[]> {
  return (await Promise.all([checkRepositories(client), checkCodingAgents(process.env, profile)])).flat();
}
