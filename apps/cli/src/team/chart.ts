import type { MusterClient } from '@muster/client';
import { type Agent, allItems, groupBy, headOf, type Heartbeat, LIMITS } from '@muster/contracts';
import { colors, oneLine, printJson, printTable, say } from '../support/output';
import { elapsed } from '../support/time';
import { projectFlag, type ProjectScope, withProject } from './in-project';

export interface Member extends Agent {
  status: Heartbeat['status'];
  /** What it works on, or waits with. */
  work: string | null;
}

export async function withActivity(
  client: MusterClient,
  projectId: string,
  agents: Agent[],
): Promise<Member[]> {
  const query = { projectId, limit: LIMITS.pageSize };
  const [heartbeats, infos] = await Promise.all([
    allItems((cursor) => client.listHeartbeats({ ...query, cursor })),
    allItems((cursor) => client.listAgentInfo({ ...query, cursor })),
  ]);
  return agents.map((agent) => {
    const info = infos.find(({ agentId }) => agentId === agent.id);
    const status = heartbeats.find(({ agentId }) => agentId === agent.id)?.status ?? 'idle';
    return { ...agent, status, work: (info?.status !== 'done' && info?.task) || null };
  });
}

export function colouredStatus(status: Member['status']): string {
  const { cyan, dim, green, yellow } = colors;
  return { idle: green, working: cyan, offline: dim, blocked: yellow, 'waiting-for-boss': yellow }[status](
    status,
  );
}

/** Each agent under its boss, with the lines that lead to it. */
function inChartOrder(members: Member[]): { member: Member; guide: string }[] {
  const ids = new Set(members.map(({ id }) => id));
  const reports = groupBy(members, ({ reportsTo }) =>
    reportsTo && ids.has(reportsTo) ? reportsTo : undefined,
  );
  const below = (boss: string, stem: string): { member: Member; guide: string }[] =>
    (reports.get(boss) ?? []).flatMap((member, index, all) => {
      const [fork, trunk] = index === all.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      return [{ member, guide: stem + fork }, ...below(member.id, stem + trunk)];
    });
  return (reports.get(undefined) ?? []).flatMap((member) => [{ member, guide: '' }, ...below(member.id, '')]);
}

export function showChart(flags: ProjectScope): Promise<void> {
  return withProject(flags, async (client, projectId) => {
    const [project, fleet] = await Promise.all([client.getProject({ projectId }), client.getFleetHold({})]);
    const members = await withActivity(client, projectId, project.agents);
    if (flags.json) return printJson({ projectId, items: members, nextCursor: null });
    if (members.length === 0)
      return say(
        `The project ${projectId} has no agents. Add one with "muster team add AGENT${projectFlag(projectId)}".`,
      );
    printTable(
      ['AGENT', 'ROLE', 'STATUS', 'ACTIVE', 'WORK'],
      inChartOrder(members).map(
        ({ member: { id, role, scope, ephemeral, status, lastActiveAt, work }, guide }) => [
          `${colors.dim(guide)}${id}${ephemeral ? colors.dim(' (ephemeral)') : ''}`,
          headOf(oneLine([role, scope].filter(Boolean).join(': ')), 40),
          colouredStatus(status),
          status === 'working' ? 'now' : lastActiveAt ? `${elapsed(lastActiveAt)} ago` : 'never',
          headOf(oneLine(work ?? ''), 60),
        ],
      ),
    );
    const has = (wanted: Member['status']): boolean => members.some(({ status }) => status === wanted);
    if (fleet.paused) say('The whole fleet is paused. "muster resume --all" lets it go on.');
    if (project.status !== 'active')
      say(`The project is ${project.status}. "muster projects resume ${projectId}" makes it active.`);
    if (has('waiting-for-boss')) say('"muster approvals" shows what waits.');
    if (has('offline')) say('An offline agent has no runner that suits it. "muster runners" lists them.');
  });
}
