import type { MusterClient } from '@muster/client';
import { didYouMean, type Input, type Namespace } from '@muster/contracts';
import { hostname } from 'node:os';
import { chosenProject, type ProjectFlags } from '../apply/chosen-project';
import { withSession } from '../plans/stack-session';
import { followPublishing } from '../repository/follow-publishing';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { oneLine, print, printJson, printTable } from '../support/output';
import { ensureProject } from '../support/project';
import { findCredential } from './manage';

export interface PushOptions extends ProjectFlags {
  namespace?: string;
  visibility: Input<'pushToGitLab'>['visibility'];
  json?: boolean;
}

async function listNamespaces(client: MusterClient, credentialId: string): Promise<Namespace[]> {
  const { namespaces, error } = await client.listNamespaces({ credentialId });
  if (error) throw new CliError(error);
  return namespaces;
}

export async function namespaces(text: string, { json }: { json?: boolean }): Promise<void> {
  const found = await withStack(async (client) =>
    listNamespaces(client, (await findCredential(client, text)).id),
  );
  if (json) return printJson({ namespaces: found });
  printTable(
    ['ID', 'PATH', 'KIND', 'NAME'],
    found.map(({ id, full_path, kind, name }) => [String(id), full_path, kind, name].map(oneLine)),
  );
}

async function findNamespaceId(client: MusterClient, credentialId: string, wanted: string): Promise<string> {
  if (/^\d+$/.test(wanted)) return wanted;
  const all = await listNamespaces(client, credentialId);
  const found = all.find(({ full_path }) => full_path.toLowerCase() === wanted.toLowerCase());
  if (found) return String(found.id);
  const paths = all.map(({ full_path }) => full_path);
  const advice = didYouMean(wanted, paths) || ' "muster credentials namespaces" lists them.';
  throw new CliError(`--namespace: there is no namespace "${wanted}".${advice}`, EXIT.badInput);
}

export async function pushToGitLab(text: string, repoName: string, options: PushOptions): Promise<void> {
  const { namespace, visibility, json } = options;
  const { projectId, repository } = await chosenProject(options);
  await withSession({}, async (session) => {
    const client = await session.connect();
    const credentialId = (await findCredential(client, text)).id;
    const namespaceId = namespace && (await findNamespaceId(client, credentialId, namespace));
    // A mistyped --project must not become a new project that pushes this folder.
    if (options.project === undefined) await ensureProject(client, projectId, repository);
    const origin = { hostname: hostname(), directory: process.cwd() };
    const push = { projectId, credentialId, repoName, namespaceId, visibility, origin, wait: 0 };
    const { repoUrl = '', runId, error = '' } = await client.pushToGitLab(push);
    if (!runId) throw new CliError(error);
    await followPublishing(client, await client.getRun({ projectId, runId }), { json });
    if (json) printJson({ success: true, repoUrl, runId });
    else print(oneLine(repoUrl));
  });
}
