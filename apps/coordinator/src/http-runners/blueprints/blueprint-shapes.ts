import {
  type Blueprint,
  fromHttpDemands,
  type HttpAgent,
  type HttpInput,
  maskSecrets,
  toHttpDemands,
} from '@muster/contracts';
import type { BlueprintRow } from './blueprints.repository';

export function toHttpAgent(
  { id, definition, extras, createdAt, updatedAt }: BlueprintRow,
  { withSecrets }: { withSecrets: boolean },
): HttpAgent {
  return {
    name: id,
    description: definition.description ?? '',
    system_prompt: definition.systemPrompt,
    mcp_servers: withSecrets ? extras.mcpServers : maskSecrets(extras.mcpServers),
    skills: extras.skills,
    tags: extras.tags ?? [],
    capabilities: extras.capabilities,
    demands: toHttpDemands(definition.demands),
    status: extras.status ?? 'active',
    created_at: createdAt,
    modified_at: updatedAt,
  };
}

/** What is unset changes nothing. An empty system prompt removes it. */
export function withChanges({ agent, extras }: Blueprint, changes: HttpInput<'updateHttpAgent'>): Blueprint {
  const systemPrompt = changes.system_prompt ?? agent.systemPrompt;
  return {
    agent: {
      ...agent,
      description: changes.description ?? agent.description,
      systemPrompt: systemPrompt?.trim() ? systemPrompt : undefined,
      demands: changes.demands ? fromHttpDemands(changes.demands) : agent.demands,
    },
    extras: {
      ...extras,
      tags: changes.tags ?? extras.tags,
      skills: changes.skills ?? extras.skills,
      mcpServers: changes.mcp_servers ?? extras.mcpServers,
    },
  };
}
