import { isToolAllowed, type ToolFilter } from '@muster/contracts';

/** Claude Code's tools that can read, change or reach something, each with the built-in agent's name for the like. */
const TOOLS: Record<string, string[]> = {
  Read: ['read_file'],
  Write: ['write_file'],
  Edit: ['edit_file'],
  NotebookEdit: ['edit_file'],
  Glob: ['list_files'],
  Grep: ['search_files'],
  Bash: ['run_command'],
  Monitor: ['run_command'],
  Agent: ['Task'],
  WebFetch: [],
  WebSearch: [],
  Skill: [],
  TodoWrite: [],
};

/** Its options that hold it to an agent's `tools` and `disallowedTools`. It knows no globs, so they are spelled out. */
export function toolOptionsOf({ tools, disallowedTools }: ToolFilter): object {
  const known = (filter: ToolFilter, isAllowed: boolean): string[] =>
    Object.keys(TOOLS).filter((name) => isToolAllowed(filter, [name, ...(TOOLS[name] ?? [])]) === isAllowed);
  const others = tools?.filter((name) => /^[A-Z]\w*$/.test(name)) ?? [];
  // The gateway applies the lists to Muster's own tools, and a boss keeps this one whatever they say.
  const sparesAnswers = (rule: string): boolean =>
    isToolAllowed({ disallowedTools: [rule] }, ['mcp__muster', 'mcp__muster__answer_approval']);
  // As written too: it knows rules such as `Bash(git push:*)` and `mcp__github`.
  const banned = [...known({ disallowedTools }, false), ...(disallowedTools ?? []).filter(sparesAnswers)];
  return {
    ...(tools && { tools: [...new Set([...known({ tools }, true), ...others])] }),
    ...(banned.length > 0 && { disallowedTools: [...new Set(banned)] }),
  };
}
