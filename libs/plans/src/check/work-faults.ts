import { ACP_PROFILES, type FieldFault, LIMITS } from '@muster/contracts';
import { listed, quoted } from '../wording';
import type { Outline } from './outline';
import { suggester } from './suggester';

/** Each task has one kind of work, unless it is done or only gathers its children. */
export function workFaults({ tasks }: Outline): FieldFault[] {
  const parents = new Set(tasks.flatMap(({ parent }) => parent?.key ?? []));
  return tasks.flatMap(({ path, id, done, fields }) => {
    const name = id ? `Task ${quoted(id.key)}` : 'This task';
    const [hasCommand, hasPrompt] = [fields.command !== undefined, fields.prompt !== undefined];
    if (hasCommand && hasPrompt) {
      return { path, message: `${name} has both a command and a prompt. Keep one, or make two tasks.` };
    }
    if (hasCommand && fields.agent !== undefined) {
      const message = `${name} runs a command, which needs no agent. Remove "agent", or give it a prompt instead.`;
      return { path: [...path, 'agent'], message };
    }
    if (hasCommand || hasPrompt || done || (id && parents.has(id.key))) return [];
    return { path, message: `${name} needs a command or a prompt.` };
  });
}

export function agentFaults(outline: Outline, knownAgents: readonly string[] | undefined): FieldFault[] {
  if (outline.definedAgents.length > LIMITS.planAgents) {
    return [{ path: ['agents'], message: `A plan has at most ${LIMITS.planAgents} agents.` }];
  }
  if (!knownAgents) return [];
  const known = new Set([...outline.definedAgents, ...knownAgents, ...ACP_PROFILES]);
  const suggest = suggester([...known]);
  const advice = ` Define it under "agents", or use one of: ${listed([...known], 12)}.`;
  return [...outline.defaultAgents, ...outline.tasks.flatMap(({ agent }) => agent ?? [])]
    .filter(({ key }) => !known.has(key))
    .map(({ key, path }) => ({ path, message: `Unknown agent ${quoted(key)}.${suggest(key) || advice}` }));
}
