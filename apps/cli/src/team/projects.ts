import type { InputOf, operations, Project, ProjectStatus } from '@muster/contracts';
import { inspectRepository } from '@muster/git';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { colors, count, oneLine, print, printJson, printTable, say } from '../support/output';
import { printFields } from './fields';
import { allProjects, projectFlag, withProject } from './in-project';

export interface ProjectSettingFlags {
  name?: string;
  description?: string;
  workers?: number | 'unlimited';
  folder?: string;
  repo?: string | false;
  branch?: string;
  json?: boolean;
}

type Settings = Omit<InputOf<typeof operations.updateProject>, 'projectId'>;

async function gitConfigOf(
  { repo, branch }: ProjectSettingFlags,
  before: Project['gitConfig'],
): Promise<Settings['gitConfig']> {
  if (branch === undefined && !repo) return repo === false ? null : undefined;
  const url = repo === undefined ? before?.url : repo && (await inspectRepository(repo, process.cwd())).url;
  if (!url) throw new CliError('--branch needs a repository. Give --repo too.', EXIT.badInput);
  const kept = url === before?.url ? before : undefined;
  return { url, defaultRef: branch ?? kept?.defaultRef, credentialId: kept?.credentialId };
}

async function settingsOf(flags: ProjectSettingFlags, before?: Project): Promise<Settings> {
  const { name, description, folder, workers } = flags;
  const gitConfig = await gitConfigOf(flags, before?.gitConfig ?? null);
  return {
    name,
    description,
    folder,
    gitConfig,
    maxConcurrentWorkers: workers === 'unlimited' ? null : workers,
  };
}

function statusOf({ status }: Project): string {
  return { active: colors.green, paused: colors.yellow, archived: colors.dim }[status](status);
}

function printProject(project: Project, agentIds?: string[]): void {
  const { id, name, description, folder, knowledge, maxConcurrentWorkers, gitConfig } = project;
  print(`${colors.bold(id)}  ${statusOf(project)}`);
  printFields([
    ['Name', name === id ? null : name],
    ['Description', description],
    [
      'Workers',
      maxConcurrentWorkers === null ? 'as many as there are slots' : `${maxConcurrentWorkers} at once`,
    ],
    ['Folder', folder === '.' ? null : folder],
    ['Repository', gitConfig && `${gitConfig.url} (${gitConfig.cloneError ?? gitConfig.cloneStatus})`],
    ['Branch', gitConfig?.defaultRef],
    [
      'Shared text',
      knowledge && `${count(knowledge.length, 'character')}: muster knowledge${projectFlag(id)}`,
    ],
    ['Agents', agentIds?.join(', ')],
  ]);
}

export async function showProjects(id: string | undefined, { json }: ProjectSettingFlags): Promise<void> {
  if (id !== undefined) {
    const project = await withProject({ project: id }, (client, projectId) =>
      client.getProject({ projectId }),
    );
    return json
      ? printJson(project)
      : printProject(
          project,
          project.agents.map((agent) => agent.id),
        );
  }
  const items = await withStack(allProjects);
  if (json) return printJson({ items, nextCursor: null });
  if (items.length === 0)
    return say('No projects. "muster run" makes one, and so does "muster projects create ID".');
  printTable(
    ['PROJECT', 'NAME', 'STATUS', 'WORKERS', 'REPOSITORY'],
    items.map((project) => [
      project.id,
      oneLine(project.name),
      statusOf(project),
      String(project.maxConcurrentWorkers ?? 'unlimited'),
      oneLine(project.gitConfig?.url ?? ''),
    ]),
  );
}

export async function createProject(id: string, flags: ProjectSettingFlags): Promise<void> {
  const settings = await settingsOf(flags);
  const project = await withStack((client) =>
    client.createProject({ ...settings, id, name: flags.name ?? id }),
  );
  if (flags.json) return printJson(project);
  printProject(project);
  say(`Add an agent with "muster team add AGENT${projectFlag(id)}".`);
}

export async function setProject(id: string, flags: ProjectSettingFlags): Promise<void> {
  if (Object.keys(flags).every((flag) => flag === 'json'))
    throw new CliError('Give a setting to change. "muster projects set --help" lists them.', EXIT.badInput);
  const project = await withProject({ project: id }, async (client, projectId) =>
    client.updateProject({ projectId, ...(await settingsOf(flags, await client.getProject({ projectId }))) }),
  );
  return flags.json ? printJson(project) : printProject(project);
}

export async function setStatus(
  id: string,
  status: ProjectStatus,
  { json }: ProjectSettingFlags,
): Promise<void> {
  const project = await withProject({ project: id }, (client, projectId) =>
    client.updateProject({ projectId, status }),
  );
  if (json) return printJson(project);
  const news: Record<ProjectStatus, string> = {
    active: `The project ${id} is active.`,
    paused: `Paused ${id}. Work under way goes on, and nothing new starts until "muster projects resume ${id}".`,
    archived: `Archived ${id}. It is read-only until "muster projects resume ${id}".`,
  };
  print(news[status]);
}
