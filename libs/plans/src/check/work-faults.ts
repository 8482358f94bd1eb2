import { ACP_PROFILES, AUTO_AGENT, type FieldFault, LIMITS } from '@muster/contracts';
import { listed, quoted } from '../wording';
import type { Outline } from './outline';
import { suggester } from './suggester';

const FOR_AGENTS = ['agent', 'scope', 'capabilities', 'discuss'];

/** Each task has one kind of work, unless it is done or only gathers its children. */
export function workFaults({ tasks }: Outline): FieldFault[] {
  const parents = new Set(tasks.flatMap(({ parent }) => parent?.key ?? []));
  return tasks.flatMap(({ path, id, done, fields }) => {
    const name = id ? `Task ${quoted(id.key)}` : 'This task';
    const [hasCommand, hasPrompt] = [fields.command !== undefined, fields.prompt !== undefined];
    if (hasCommand && hasPrompt) {
      return { path, message: `${name} has both a command and a prompt. Keep one, or make two tasks.` };
    }
    const needless = FOR_AGENTS.find((field) => fields[field] !== undefined);
    if (hasCommand && needless) {
      const message = `${name} runs a command, which needs no agent. Remove "${needless}", or give it a prompt instead.`;
      return { path: [...path, needless], message };
    }
    const idle = ['acceptance', 'discuss'].find((field) => fields[field] !== undefined);
    if (idle && !hasCommand && !hasPrompt && !done)
      return {
        path: [...path, idle],
        message: `${name} has no work of its own. Give it a prompt, or remove "${idle}".`,
      };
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
  return [...outline.defaultAgents, ...outline.tasks.flatMap(({ agents }) => agents)]
    .filter(({ key, path }) => !known.has(key) && !(key === AUTO_AGENT && path.at(-1) === 'agent'))
    .map(({ key, path }) => ({ path, message: `Unknown agent ${quoted(key)}.${suggest(key) || advice}` }));
}
