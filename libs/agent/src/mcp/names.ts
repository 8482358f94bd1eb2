import { isToolAllowed, type ToolFilter } from '@muster/contracts';
import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

export interface ToolIdentity {
  server: string;
  name: string;
}

function cleaned(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

function withHash(name: string, { server, name: original }: ToolIdentity): string {
  const hash = createHash('sha256')
    .update(JSON.stringify([server, original]))
    .digest('hex');
  return `${name.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${hash.slice(0, HASH_LENGTH)}`;
}

/** What every provider takes: 64 of `[a-zA-Z0-9_-]`, and for Gemini a letter or `_` first. */
function portable(name: string, tool: ToolIdentity): string {
  const valid = cleaned(name).replace(/^[\d-]/, '_$&');
  return valid.length > MAX_LENGTH ? withHash(valid, tool) : valid;
}

function serverNames(server: string): string[] {
  return [`mcp__${server}`, `mcp__${cleaned(server)}`];
}

function plainName(tool: ToolIdentity): string {
  return portable(tool.name, tool);
}

function qualifiedName(tool: ToolIdentity): string {
  return portable(`mcp__${tool.server}__${tool.name}`, tool);
}

/** Gives each tool its plain name, or `mcp__server__tool` if that is taken. The order of the tools plays no part. */
export function nameTools<T extends ToolIdentity>(tools: T[], reserved: readonly string[]): [string, T][] {
  let named = tools.map((tool): [string, T] => [plainName(tool), tool]);
  for (const rename of [qualifiedName, (tool: T) => withHash(qualifiedName(tool), tool)]) {
    const uses = new Map(reserved.map((name) => [name, 1]));
    for (const [name] of named) uses.set(name, (uses.get(name) ?? 0) + 1);
    named = named.map(([name, tool]) => [uses.get(name) === 1 ? name : rename(tool), tool]);
  }
  return named;
}

export function isServerToolAllowed(
  filter: ToolFilter,
  tool: ToolIdentity,
  reserved: readonly string[],
): boolean {
  const plain = [tool.name, plainName(tool)];
  const qualified = [
    qualifiedName(tool),
    ...serverNames(tool.server).flatMap((prefix) => [prefix, `${prefix}__${tool.name}`]),
  ];
  // To allow `read_file` is to allow the built-in one, not a server's that can reach the whole disk.
  const allowing = [...qualified, ...plain.filter((name) => !reserved.includes(name))];
  return (
    isToolAllowed({ tools: filter.tools }, allowing) &&
    isToolAllowed({ disallowedTools: filter.disallowedTools }, [...qualified, ...plain])
  );
}

/** False if the filter is sure to allow none of the server's tools, whatever they are. */
export function mayNeedServer(
  { tools, disallowedTools }: ToolFilter,
  server: string,
  reserved: readonly string[],
): boolean {
  const names = serverNames(server);
  const bansAll = (pattern: string): boolean =>
    !isToolAllowed({ disallowedTools: [pattern] }, names) || names.some((name) => pattern === `${name}__*`);
  const mayAllow = (pattern: string): boolean => {
    if (!pattern.startsWith('mcp__')) return !reserved.includes(pattern);
    const literal = /^[^*?[{(@+!\\]*/.exec(pattern)?.[0] ?? '';
    return names.some(
      (name) =>
        `${pattern}__`.startsWith(`${name}__`) || (literal !== pattern && `${name}__`.startsWith(literal)),
    );
  };
  return !disallowedTools?.some(bansAll) && (tools?.some(mayAllow) ?? true);
}
