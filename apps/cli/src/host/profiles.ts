import { ACP_PROFILES, didYouMean, maskSecrets, messageOf, pathSchema, textSchema } from '@muster/contracts';
import { musterHome } from '@muster/local-stack';
import { readJsonFile } from '@muster/plans';
import type { ExecutorProgram } from '@muster/runner';
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import which from 'which';
import { z } from 'zod';
import { readBytes } from '../plans/source-file';
import { CliError, EXIT } from '../support/exit';
import { oneLine, print, printJson, printTable, say } from '../support/output';
import { describeFault, FileError } from '../support/report-error';

const MAX_CONFIG_LENGTH = 10_000;
const SUFFIX = /\.json$/i;

const profileFileSchema = z.strictObject({
  type: textSchema(100),
  command: pathSchema,
  config: z
    .record(z.string(), z.unknown())
    .refine(
      (config) => JSON.stringify(config).length <= MAX_CONFIG_LENGTH,
      `Must be at most ${MAX_CONFIG_LENGTH} characters long.`,
    )
    .nullish(),
  description: z.string().optional(),
});

export interface Profile {
  name: string;
  /** As the lists of runners show it. */
  executor?: Record<string, unknown>;
  program?: ExecutorProgram;
}

export function profilesFolder(chosen: string | undefined): string {
  const folder = chosen ?? process.env.MUSTER_PROFILES_DIR;
  if (!folder) return join(musterHome(), 'profiles');
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return resolve(folder);
  throw new CliError(
    `The folder of profiles ${folder} does not exist. Create it, or name another.`,
    EXIT.badInput,
  );
}

/** Paths by name. */
function profileFilesIn(folder: string): Map<string, string> {
  const files = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const profiles = files.filter((file) => SUFFIX.test(file) && !file.startsWith('.')).sort();
  return new Map(profiles.map((file) => [file.replace(SUFFIX, ''), join(folder, file)]));
}

/** The protocol's own runner keeps its profiles in a folder beside its executors, hence the second place. */
function findCommand(command: string, file: string): string {
  const places = [dirname(file), dirname(dirname(file))];
  const beside = places
    .map((place) => resolve(place, command))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const path = beside ?? (command.includes('/') ? null : which.sync(command, { nothrow: true }));
  if (path) return path;
  const message = `"${command}" is no file in ${places.join(' or ')}, and not on PATH. Give the path of one program, without arguments.`;
  throw new FileError(file, [{ path: 'command', message }]);
}

async function readProfile(file: string): Promise<Profile> {
  const read = readJsonFile(await readBytes(file), profileFileSchema);
  if (!read.ok) throw new FileError(file, read.faults);
  const { type, command } = read.value;
  const config = read.value.config ?? {};
  return {
    name: basename(file).replace(SUFFIX, ''),
    executor: maskSecrets({ type, command, config }),
    program: { path: findCommand(command, resolve(file)), config },
  };
}

/** A profile's file, a coding agent, or else a mere label that runs can demand. */
export async function chooseProfile(name: string, folder: string): Promise<Profile> {
  if (SUFFIX.test(name)) return readProfile(name);
  const files = profileFilesIn(folder);
  const file = files.get(name);
  if (file) return readProfile(file);
  if (ACP_PROFILES.some((agent) => agent === name)) return { name, executor: { type: name } };
  const hint = didYouMean(name, [...files.keys()]);
  if (hint) throw new CliError(`There is no profile "${oneLine(name)}" in ${folder}.${hint}`, EXIT.badInput);
  say(
    `There is no profile "${oneLine(name)}" in ${folder}, so the name is only a label.${didYouMean(name, ACP_PROFILES)}`,
  );
  return { name };
}

interface Listed extends Omit<Profile, 'program'> {
  file: string | null;
  error?: string;
}

export async function listProfiles(folder: string, json: boolean | undefined): Promise<void> {
  const files = profileFilesIn(folder);
  const items: Listed[] = [];
  for (const [name, file] of files) {
    try {
      items.push({ name, file, executor: (await readProfile(file)).executor });
    } catch (error) {
      const fault = error instanceof FileError ? error.faults[0] : undefined;
      items.push({ name, file, error: fault ? describeFault(fault, file) : messageOf(error) });
    }
  }
  for (const name of ACP_PROFILES)
    if (!files.has(name)) items.push({ name, file: null, executor: { type: name } });
  if (json) return printJson({ folder, items });
  printTable(
    ['NAME', 'TYPE', 'COMMAND'],
    items.map(({ name, executor, error }) =>
      [name, executor?.type ?? 'broken', error ?? executor?.command ?? '(built in)'].map((cell) =>
        oneLine(String(cell)),
      ),
    ),
  );
  print(`A profile is a file NAME.json in ${folder}.`);
}
