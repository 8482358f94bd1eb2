import { print, printJson } from '../support/output';
import { projectFlag, type ProjectScope, withProject } from './in-project';

export async function switchAgent(
  verb: 'stop' | 'start',
  agentId: string,
  flags: ProjectScope,
): Promise<void> {
  const agent = await withProject(flags, (client, projectId) =>
    verb === 'stop' ? client.stopAgent({ projectId, agentId }) : client.startAgent({ projectId, agentId }),
  );
  if (flags.json) return printJson(agent);
  print(
    agent.stopped
      ? `${agent.id} is stopped. Runs in progress go on; others wait for "muster agents start ${agent.id}${projectFlag(agent.projectId)}".`
      : `${agent.id} takes work again.`,
  );
}
