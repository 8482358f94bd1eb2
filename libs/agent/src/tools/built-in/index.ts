import type { Permissions } from '@muster/contracts';
import type { LimitFunction } from 'p-limit';
import type { Tool } from '../tool';
import { deleteFileTool, editFileTool, readFileTool, writeFileTool } from './files';
import { type RunShell, runCommandTool } from './run-command';
import { listFilesTool, searchFilesTool } from './search';
import { WorkingFolder } from './working-folder';

export type { RunShell };

interface BuiltInOptions {
  directory: string;
  permissions: Permissions;
  env: NodeJS.ProcessEnv;
  runShell: RunShell;
  /** Takes reads and writes one at a time in the order of the calls, so that no edit loses another. */
  fileQueue: LimitFunction;
}

/** Every built-in tool, and whether the permissions allow it. */
export async function builtInTools(options: BuiltInOptions): Promise<{ tool: Tool; isPermitted: boolean }[]> {
  const { directory, permissions, env, runShell, fileQueue } = options;
  const folder = await WorkingFolder.open(directory);
  const scope = { folder, gitEnv: { PATH: env.PATH, HOME: env.HOME } };
  const queued = (tool: Tool): Tool => ({
    ...tool,
    call: (input, signal) => fileQueue(() => tool.call(input, signal)),
  });
  return [
    { tool: queued(readFileTool(folder)), isPermitted: true },
    { tool: queued(writeFileTool(folder, permissions)), isPermitted: true },
    { tool: queued(editFileTool(folder)), isPermitted: permissions.canOverwriteFiles !== false },
    { tool: queued(deleteFileTool(folder)), isPermitted: permissions.canDeleteFiles !== false },
    { tool: listFilesTool(scope), isPermitted: true },
    { tool: searchFilesTool(scope), isPermitted: true },
    { tool: runCommandTool(runShell, permissions), isPermitted: permissions.canRunCommands !== false },
  ];
}
