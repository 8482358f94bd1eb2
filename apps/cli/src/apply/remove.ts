import { withStack } from '../support/connect';
import { oneLine, print, printJson } from '../support/output';
import { chosenProject, type ProjectFlags } from './chosen-project';

export interface RemoveFlags extends ProjectFlags {
  json?: boolean;
}

export async function remove(kind: string, name: string, flags: RemoveFlags): Promise<void> {
  const { projectId } = await chosenProject(flags);
  await withStack((client) =>
    kind === 'agent'
      ? client.removeAgent({ projectId, agentId: name })
      : client.removeMcpServer({ projectId, name }),
  );
  if (flags.json) printJson({ projectId, removed: { kind, name } });
  else print(`Removed ${oneLine(name)} from the project ${projectId}.`);
}
