import picomatch from 'picomatch/posix';

/** `*` stays within one folder, and `**` does not. */
export function matchesGlob(path: string, pattern: string): boolean {
  return picomatch.isMatch(path, pattern, { dot: true, nonegate: true });
}

export interface ToolFilter {
  tools?: readonly string[] | null;
  disallowedTools?: readonly string[] | null;
}

/** Whether an agent may use a tool, which can go by several names. */
export function isToolAllowed({ tools, disallowedTools }: ToolFilter, names: readonly string[]): boolean {
  const matches = (patterns: readonly string[]): boolean =>
    patterns.some((pattern) =>
      names.some(
        (name) =>
          name === pattern || picomatch.isMatch(name, pattern, { bash: true, dot: true, nonegate: true }),
      ),
    );
  return (!tools || matches(tools)) && !matches(disallowedTools ?? []);
}
