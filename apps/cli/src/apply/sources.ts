import type { Blueprint, Manifest } from '@muster/contracts';
import { type ManifestOptions, readManifest } from '@muster/plans';
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { glob } from 'tinyglobby';
import { readBytes } from '../plans/source-file';
import { CliError, EXIT } from '../support/exit';
import { FileError } from '../support/report-error';
import { BLUEPRINT_FILE, blueprintFilesIn, readBlueprintAt } from './blueprints';

const MAX_FILES = 1000;
const MAX_DEPTH = 8;

function kindOf(path: string): 'folder' | 'file' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

/** In a project, only the places where Claude Code looks. In a folder with no blueprint, every Markdown file. */
async function filesIn(folder: string): Promise<string[]> {
  const has = (name: string): boolean => kindOf(join(folder, name)) !== undefined;
  const isProject = has('.claude') || has('.mcp.json');
  const isClaudeFolder = /(?:^|\/)\.claude\/*$/.test(folder);
  const agents = join(folder, isProject ? '.claude/agents' : isClaudeFolder ? 'agents' : '');
  const blueprints = await blueprintFilesIn(folder);
  const searchesMarkdown = isProject || isClaudeFolder || blueprints.length === 0;
  const names = await glob(searchesMarkdown ? '**/*.md' : [], {
    cwd: agents,
    caseSensitiveMatch: false,
    deep: MAX_DEPTH,
    ignore: ['**/node_modules/**'],
  });
  if (names.length + blueprints.length > MAX_FILES) {
    throw new CliError(
      `${folder} holds more than ${MAX_FILES} Markdown files and blueprints. Name a narrower folder.`,
      EXIT.badInput,
    );
  }
  return [
    ...blueprints,
    ...names.sort().map((name) => join(agents, name)),
    ...(has('.mcp.json') ? [join(folder, '.mcp.json')] : []),
  ];
}

/** Reads files and folders into one manifest. Where two define the same name, the later one wins. */
export async function readSources(
  paths: string[],
  llm: ManifestOptions['llm'],
): Promise<{ manifest: Required<Manifest>; blueprints: Record<string, Blueprint>; warnings: string[] }> {
  const manifest: Required<Manifest> = { agents: {}, mcpServers: {}, schedules: {}, triggers: {} };
  const blueprints: Record<string, Blueprint> = {};
  const warnings: string[] = [];

  const merge = <T>(into: Record<string, T>, from: Record<string, T> = {}, fileName: string): void => {
    for (const [name, definition] of Object.entries(from)) {
      if (Object.hasOwn(into, name) && !isDeepStrictEqual(into[name], definition)) {
        warnings.push(`${fileName}: "${name}" replaces the one in an earlier file.`);
      }
      into[name] = definition;
    }
  };

  for (const path of paths) {
    const isFolder = kindOf(path) === 'folder';
    for (const fileName of isFolder ? await filesIn(path) : [path]) {
      if (basename(fileName) === BLUEPRINT_FILE) {
        const { name, blueprint, warnings: own } = await readBlueprintAt(fileName);
        warnings.push(...own.map((warning) => `${fileName}: ${warning}`));
        merge(manifest.agents, { [name]: blueprint.agent }, fileName);
        blueprints[name] = blueprint;
        continue;
      }
      const read = readManifest(await readBytes(fileName), { fileName, llm });
      if (read.ok) {
        warnings.push(...read.warnings.map((warning) => `${fileName}: ${warning}`));
        merge(manifest.agents, read.manifest.agents, fileName);
        merge(manifest.mcpServers, read.manifest.mcpServers, fileName);
        merge(manifest.schedules, read.manifest.schedules, fileName);
        merge(manifest.triggers, read.manifest.triggers, fileName);
      } else if (read.isOtherMarkdown && (isFolder || paths.length > 1)) {
        // A shell's `*.md` brings in the README too.
        warnings.push(`${fileName}: Skipped. ${read.faults[0]?.message}`);
      } else {
        throw new FileError(fileName, read.faults);
      }
    }
  }
  const standing = Object.entries(blueprints).filter(([name, { agent }]) => manifest.agents[name] === agent);
  return { manifest, blueprints: Object.fromEntries(standing), warnings };
}
