import { join } from 'node:path';
import { objectAt, readSettings } from '../machine';
import type { AgentSettings, ProjectFolders, Rules } from './profile';

/** A rule about files counts from where it was read, or from where Claude Code works. `//` is the file system's root. */
function anchor(rule: string, root: string): string {
  const [, tool, pattern] = /^(Read|Edit|Write)\((?!\/\/|~|!)(.+)\)$/.exec(rule) ?? [];
  if (!tool || !pattern) return rule;
  const name = pattern.replace(/^\.\//, '');
  const isAtAnyDepth = !name.replace(/\/(\*\*)?$/, '').includes('/') && !pattern.endsWith('/**');
  return `${tool}(/${join(root, isAtAnyDepth ? '**' : '', name)})`;
}

/** A worktree lacks the files that git does not track, and Claude Code looks for neither above its own folder. */
export async function readProjectRules({ root, checkout }: ProjectFolders): Promise<Rules> {
  const files = [root, ...(checkout ? [checkout] : [])].flatMap((folder) =>
    ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name)),
  );
  const settings = await Promise.all(files.map(readSettings));
  const list = (kind: keyof Rules): string[] => {
    const rules = settings.flatMap((each) => objectAt(each, 'permissions')[kind]);
    return [...new Set(rules.filter((rule) => typeof rule === 'string').map((rule) => anchor(rule, root)))];
  };
  return { allow: list('allow'), ask: list('ask'), deny: list('deny') };
}

/**
 * Claude Code asks about all that the user's rules do not settle. An "ask" rule outranks their "allow" rules, so
 * there is one only where this agent is held tighter than agents are by default.
 */
export function rulesFor(agent: AgentSettings): Rules {
  const { authority, coordination, rules = { allow: [], ask: [], deny: [] } } = agent;
  const guardsFiles = authority && (!authority.permissions.canOverwriteFiles || authority.folders);
  const ask = [
    ...(guardsFiles ? ['Edit', 'Write', 'NotebookEdit'] : []),
    // Its options cannot pick among the tools of a server, so Muster does when it is asked.
    ...(agent.tools || agent.disallowedTools ? ['mcp__*'] : []),
  ];
  return {
    allow: [...rules.allow, ...(coordination ? [`mcp__${coordination.name}`] : [])],
    ask: [...rules.ask, ...ask],
    deny: rules.deny,
  };
}
