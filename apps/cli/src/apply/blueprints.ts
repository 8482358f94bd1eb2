import type { Blueprint } from '@muster/contracts';
import { readBlueprint } from '@muster/plans';
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { readBytes } from '../plans/source-file';
import { FileError } from '../support/report-error';

export const BLUEPRINT_FILE = 'agent.json';

/** One blueprint's folder, the folder of them all, or a folder above that. */
const PLACES = ['', '*/', 'agents/*/', 'config/agents/*/', '.agent-orchestrator/agents/*/'];

export async function blueprintFilesIn(folder: string): Promise<string[]> {
  const names = await glob(
    PLACES.map((place) => place + BLUEPRINT_FILE),
    { cwd: folder, ignore: ['node_modules/**'] },
  );
  return names.sort().map((name) => join(folder, name));
}

/** Reads an `agent.json` with the files beside it. */
export async function readBlueprintAt(
  file: string,
): Promise<{ name: string; blueprint: Blueprint; warnings: string[] }> {
  const folder = dirname(file);
  const name = basename(resolve(folder));
  const read = await readBlueprint(name, async (path) =>
    path === BLUEPRINT_FILE || existsSync(join(folder, path)) ? readBytes(join(folder, path)) : undefined,
  );
  if (!read.ok) throw new FileError(join(folder, read.path), read.faults);
  return { name, blueprint: read.blueprint, warnings: read.warnings };
}
