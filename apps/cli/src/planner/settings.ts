import type { ProjectFile } from '@muster/contracts';
import { Git, type RepositoryInfo } from '@muster/git';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDefaults } from '../plans/source-file';
import { findCommands } from '../repository/init/find-settings';

async function filesIn(folder: string, isCheckout: boolean): Promise<string[]> {
  if (!isCheckout) return readdirSync(folder);
  return (await new Git({ cwd: folder }).run(['ls-files', '-z'])).split('\0').filter(Boolean);
}

/** What `muster init` would write there. */
async function findSettings(folder: string, isCheckout: boolean): Promise<ProjectFile> {
  const read = (path: string): string =>
    existsSync(join(folder, path)) ? new TextDecoder().decode(readFileSync(join(folder, path))) : '';
  const { setup, quick, slow } = findCommands(await filesIn(folder, isCheckout), read);
  return {
    ...(isCheckout && setup.length > 0 && { setup }),
    ...(slow.length > 0 && { verify: slow }),
    ...(quick.length > 0 && { defaults: { verify: quick } }),
  };
}

/** `muster.yaml`, or without one the commands that the files suggest, provided that the work is on those files. */
export async function settingsFor(
  repository: RepositoryInfo | undefined,
  worksHere: boolean,
  verify: string[] = [],
): Promise<ProjectFile> {
  const folder = repository?.root ?? process.cwd();
  const mustLook = (worksHere || repository?.root) && !existsSync(join(folder, 'muster.yaml'));
  const settings = await (mustLook ? findSettings(folder, !worksHere) : readDefaults(folder));
  if (verify.length === 0) return settings;
  const checks = [...new Set([...(settings.defaults?.verify ?? []), ...verify])];
  return { ...settings, defaults: { ...settings.defaults, verify: checks } };
}
