import type { Agent } from './models/agent';
import type { Authority, OperationRequest, Permissions } from './models/permissions';

/** The plain ways to delete from a shell. There are endless others. */
const DELETING_COMMAND = /(?<![\w.-])(rm|rmdir|unlink|shred|git +clean|-delete)(?![\w./-])/;

export function plainlyDeletes(command: string): boolean {
  return DELETING_COMMAND.test(command);
}

export function withDefaults(
  permissions: Permissions | undefined,
  { isSupervisor }: { isSupervisor: boolean },
): Authority['permissions'] {
  return {
    canRunCommands: permissions?.canRunCommands ?? false,
    canDeleteFiles: permissions?.canDeleteFiles ?? false,
    canOverwriteFiles: permissions?.canOverwriteFiles ?? true,
    canSpawnWorkers: permissions?.canSpawnWorkers ?? isSupervisor,
    canMessageAgents: permissions?.canMessageAgents ?? true,
    canCreateAgents: permissions?.canCreateAgents ?? false,
  };
}

/** Without a definition, as for an unnamed coding agent, it has the defaults. */
export function authorityOf(agent: Agent | undefined): Authority {
  const inherited = agent?.inheritedFolders?.map(({ path }) => path) ?? [];
  return {
    permissions: withDefaults(agent?.permissions, { isSupervisor: !agent?.reportsTo }),
    folders: agent?.homeFolder ? [agent.homeFolder, ...inherited] : null,
  };
}

/** For a run that answers a question. It must ask for everything, and is refused. */
export const NO_AUTHORITY: Authority = {
  permissions: withDefaults({ canOverwriteFiles: false, canMessageAgents: false }, { isSupervisor: false }),
  folders: [],
};

function permissionsNeededFor({ operation, parameters }: OperationRequest): (keyof Permissions)[] {
  switch (operation) {
    case 'run_command':
      return plainlyDeletes(String(parameters.command))
        ? ['canRunCommands', 'canDeleteFiles']
        : ['canRunCommands'];
    case 'delete_file':
      return ['canDeleteFiles'];
    case 'write_file':
      return parameters.overwrites ? ['canOverwriteFiles'] : [];
    case 'spawn_agents':
      return ['canSpawnWorkers'];
    case 'send_message':
      return ['canMessageAgents'];
    case 'create_agent':
      return ['canCreateAgents'];
  }
}

/** Whether a relative path is this folder or lies in it. */
export function isInFolder(path: string, folder: string): boolean {
  if (path.startsWith('/') || path.split('/').includes('..')) return false;
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** What keeps an agent from doing this without asking, in words. Empty if nothing does. */
export function lacksFor({ permissions, folders }: Authority, request: OperationRequest): string[] {
  const lacking: string[] = permissionsNeededFor(request).filter((name) => !permissions[name]);
  const isOnFile = request.operation === 'write_file' || request.operation === 'delete_file';
  const path = String(request.parameters.path ?? '/');
  if (isOnFile && folders && !folders.some((folder) => isInFolder(path, folder)))
    lacking.push(`access outside ${folders.join(', ')}`);
  return lacking;
}
