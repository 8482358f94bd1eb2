import { httpIdOf, isHttpRunner } from '@muster/contracts';
import { uuidRange } from '@muster/platform';
import { createHash } from 'node:crypto';

export function derivedRunnerId(hostname: string, projectDir: string, executorProfile: string): string {
  return httpIdOf(
    'lnch',
    createHash('sha256').update(`${hostname}:${projectDir}:${executorProfile}`).digest('hex'),
  );
}

/** One of Muster's own runners keeps its UUID. */
export function shownRunnerId(uuid: string): string {
  return isHttpRunner(uuid) ? httpIdOf('lnch', uuid) : uuid;
}

/** The UUIDs that a run's id can stand for. Nulls, which match nothing, for what is no such id. */
export function uuidsOfRun(runId: string): ReturnType<typeof uuidRange> {
  return uuidRange(/^run_([0-9a-f]{12})$/.exec(runId)?.[1]);
}
