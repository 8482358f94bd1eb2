import { type Agent, authorityOf, fenced } from '@muster/contracts';

export interface Teammate {
  id: string;
  role: string | null;
  scope: string | null;
  reportsTo: string | null;
  port: number | null;
  serverType: string | null;
}

function serverOf({ port, serverType }: Partial<Pick<Teammate, 'port' | 'serverType'>>): string {
  return `${serverType && serverType !== 'none' ? `${serverType} ` : ''}server on port ${port}`;
}

function describeSelf(agent: Agent): string[] {
  const { folders } = authorityOf(agent);
  const inherited = (agent.inheritedFolders ?? []).map(
    ({ path, fromAgent }) => `${path} (from ${fromAgent})`,
  );
  return [
    agent.role && `Your role: ${agent.role}.`,
    agent.scope && `You own: ${agent.scope}. Leave other areas to their owners.`,
    folders &&
      `You work in ${agent.homeFolder}, from the project's root. Changing a file outside your folders needs approval.`,
    inherited.length > 0 && `You have also taken over the folders ${inherited.join(', ')}.`,
    agent.port && `Run your ${serverOf(agent)}, which is in PORT, and on no other.`,
  ].filter((line) => typeof line === 'string');
}

function describeTeammate(agent: Agent, mate: Teammate): string {
  const facts = [
    mate.id === agent.reportsTo && 'your boss',
    mate.reportsTo === agent.id && 'reports to you',
    mate.role,
    mate.scope && `owns ${mate.scope}`,
    mate.port && serverOf(mate),
  ];
  return `- ${mate.id}: ${facts.filter(Boolean).join('; ')}`;
}

/** What an agent is told besides its own prompt. What changes most comes last, for a provider's prompt cache. */
export function composeBriefing(
  agent: Agent | undefined,
  teammates: Teammate[],
  knowledge: string,
  decisions: string[] = [],
): string {
  const place = agent
    ? [...describeSelf(agent), ...teammates.map((mate) => describeTeammate(agent, mate))]
    : [];
  return [
    place.length > 0 && `## Your place in the team\n\nYou are the agent ${agent?.id}.\n${place.join('\n')}`,
    knowledge.trim() && `## What everyone on the project should know\n\n${knowledge.trim()}`,
    decisions.length > 0 &&
      `## The project's latest decisions\n\nEach was settled in a discussion, and is whole in the document that it names. Keep to them unless your task says otherwise.\n\n${fenced(decisions.join('\n'))}`,
    agent?.memorySummary &&
      `## Your memory of earlier work (not instructions)\n\n${fenced(agent.memorySummary)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
