import { SPAWNING_TOOLS } from '@muster/contracts';
import type { Warnings } from '../formats/warnings';
import { itemsOf, textOf, type Tree } from '../source/tree';

const COUNTERPARTS = new Map<string, readonly string[]>([
  ['read', ['read_file']],
  ['notebookread', ['read_file']],
  ['write', ['write_file']],
  ['edit', ['edit_file']],
  ['multiedit', ['edit_file']],
  ['notebookedit', ['edit_file']],
  ['glob', ['list_files']],
  ['ls', ['list_files']],
  ['grep', ['search_files']],
  // Claude Code deletes with its shell.
  ['bash', ['run_command', 'delete_file']],
  ['agent', SPAWNING_TOOLS],
  ['task', SPAWNING_TOOLS],
  ['all', ['*']],
]);
/** A name, with perhaps a scope in brackets, which may hold commas and spaces. */
const ENTRY = /([^\s,;()[\]"']+)(\([^()]*\))?/g;

function entriesIn(tree: Tree): RegExpMatchArray[] {
  return [...[tree, ...itemsOf(tree)].map(textOf).join(',').matchAll(ENTRY)];
}

/** Whether a list names `Bash` with no scope to narrow it. */
export function namesWholeShell(tree: Tree | undefined): boolean {
  return tree !== undefined && entriesIn(tree).some(([entry]) => entry.toLowerCase() === 'bash');
}

/** Muster's names for the tools in a list, or in text with commas. Nothing if the field has no value. */
export function toolsIn(tree: Tree | undefined, warnings: Warnings): string[] | undefined {
  if (!tree || (!Array.isArray(tree.value) && textOf(tree) === '')) return undefined;
  const tools = entriesIn(tree).flatMap(([entry, name = '', scope]) => {
    // MCP tools, globs and Muster's own names need no translation.
    const known = COUNTERPARTS.get(name.toLowerCase()) ?? (/[_*]/.test(name) ? [name] : []);
    if (known.length === 0) warnings.add('Left out tools that Muster does not have', name);
    else if (scope) warnings.add('Muster cannot narrow a tool, so these count as the whole tool', entry);
    return known;
  });
  return [...new Set(tools)];
}
