import type { McpServerDefinition } from '@muster/contracts';
import type { Launch } from './process-transport';

const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const FOLDER_VARIABLES = ['workspaceFolder', 'CLAUDE_PROJECT_DIR'];
/** Masking these, or any short value, would garble ordinary output. */
const PLAIN_VARIABLES = ['HOME', 'PATH', 'PWD', 'USER', 'TMPDIR', 'SHELL', 'LANG'];
const SHORTEST_SECRET = 8;

/** A server's definition with its variables filled in. Runs of a project with equal endpoints share a connection. */
export type Endpoint =
  (Launch & { type: 'stdio' }) | { type: 'http' | 'sse'; url: string; headers: Record<string, string> };

interface Resolved {
  endpoint: Endpoint;
  secrets: string[];
  /** Variables with neither a value nor a default. They stay as written. */
  unset: string[];
}

export function resolveEndpoint(
  definition: McpServerDefinition,
  env: NodeJS.ProcessEnv,
  directory: string,
): Resolved {
  const secrets = new Set<string>();
  const unset = new Set<string>();

  const expand = (text: string): string =>
    text.replace(REFERENCE, (written, name: string, fallback: string | undefined) => {
      if (FOLDER_VARIABLES.includes(name)) return directory;
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      if (value && value.length >= SHORTEST_SECRET && !PLAIN_VARIABLES.includes(name)) secrets.add(value);
      if (value === undefined && fallback === undefined) unset.add(name);
      return value || (fallback ?? value ?? written);
    });
  const expandAll = (values: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value)]));

  const endpoint: Endpoint =
    definition.type === 'stdio'
      ? {
          type: 'stdio',
          file: expand(definition.command),
          args: (definition.args ?? []).map(expand),
          env: expandAll(definition.env),
          directory,
        }
      : { type: definition.type, url: expand(definition.url), headers: expandAll(definition.headers) };
  return { endpoint, secrets: [...secrets], unset: [...unset] };
}
