import type { LimitFunction } from 'p-limit';
import type { Tool } from '../tool';
import { deleteFileTool, editFileTool, readFileTool, writeFileTool } from './files';
import { type RunShell, runCommandTool, type SetTimer } from './run-command';
import { listFilesTool, searchFilesTool } from './search';
import { WorkingFolder } from './working-folder';

export type { RunShell, SetTimer };

interface BuiltInOptions {
  root: string;
  directory: string;
  env: NodeJS.ProcessEnv;
  runShell: RunShell;
  setTimer: SetTimer;
  /** Takes reads and writes one at a time in the order of the calls, so that no edit loses another. */
  fileQueue: LimitFunction;
}

export async function builtInTools(options: BuiltInOptions): Promise<Tool[]> {
  const { env, runShell, setTimer, fileQueue } = options;
  const folder = await WorkingFolder.open(options);
  const scope = { folder, gitEnv: { PATH: env.PATH, HOME: env.HOME } };
  const queued = (tool: Tool): Tool => ({
    ...tool,
    call: (input, signal) => fileQueue(() => tool.call(input, signal)),
  });
  return [
    ...[readFileTool, writeFileTool, editFileTool, deleteFileTool].map((tool) => queued(tool(folder))),
    listFilesTool(scope),
    searchFilesTool(scope),
    runCommandTool(runShell, setTimer),
  ];
}
