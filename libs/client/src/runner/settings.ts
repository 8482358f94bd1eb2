import {
  type Assignment,
  DEFAULT_EXECUTOR_PROFILE,
  MusterError,
  parseInput,
  type RunnerOffer,
  runnerOfferSchema,
} from '@muster/contracts';
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { Connection } from '../http';
import type { RunnerLog } from './log';

export interface RunnerSettings {
  connection: Connection;
  /** How many runs it takes at once. Default 1. */
  slots?: number;
  /** What it offers to runs that demand tags. Default none. */
  tags?: string[];
  /** Its executor profile, which a run may demand. Default `default`. */
  profile?: string;
  /** What that profile runs, for the list of runners. */
  executor?: RunnerOffer['executor'];
  /** Where its runs work. Default: the current directory. */
  projectDir?: string;
  /** Takes only runs that demand at least one of its tags. Default false. */
  requireMatchingTags?: boolean;
  /** Works in the folder from which a run was submitted, if that was on this host. Default false. */
  local?: boolean;
  /** Default: nothing is logged. */
  log?: RunnerLog;
  /** Gives up waiting for the stack. It has no effect once the runner is online. */
  signal?: AbortSignal;
}

/** The part of an offer that never changes. */
export type FixedOffer = Omit<RunnerOffer, 'capabilities' | 'draining'>;

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Throws `invalid_input` for settings that the coordinator would refuse, or that no run could work with. */
export function offerOf(settings: RunnerSettings): FixedOffer {
  const projectDir = resolve(settings.projectDir ?? '.');
  if (!isDirectory(projectDir)) {
    const detail = `The project directory ${projectDir} does not exist or is not a folder. Create it, or name another.`;
    throw new MusterError('invalid_input', detail);
  }
  return parseInput(runnerOfferSchema.omit({ capabilities: true, draining: true }), {
    hostname: hostname(),
    projectDir,
    executorProfile: settings.profile ?? DEFAULT_EXECUTOR_PROFILE,
    executor: settings.executor,
    tags: settings.tags ?? [],
    requireMatchingTags: settings.requireMatchingTags ?? false,
    slots: settings.slots ?? 1,
  });
}

/** The folder in which a run works, unless it has a worktree. */
export function directoryOf(
  { directory, origin, projectFolder = '.' }: Pick<Assignment, 'directory' | 'origin' | 'projectFolder'>,
  runner: Pick<FixedOffer, 'hostname' | 'projectDir'> & { local?: boolean },
): string {
  const submittedFrom = runner.local && origin?.hostname === runner.hostname ? origin.directory : undefined;
  return resolve(
    runner.projectDir,
    directory ?? resolve(runner.projectDir, submittedFrom ?? '.', projectFolder),
  );
}
