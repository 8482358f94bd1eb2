import { CONNECTION_LIMITS, HTTP_RUNNER_LIMITS, LIMITS, operations } from '@muster/contracts';
import { REPOSITORY_ROOT } from '@muster/testing';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gatewaySettings } from './settings';

const defaultOf = (name: keyof typeof gatewaySettings) => gatewaySettings[name].parse(undefined);

test('docs/limits.md states the limits that are in force', () => {
  const [page] = readFileSync(join(REPOSITORY_ROOT, 'docs/limits.md'), 'utf8').split(
    '## Limits of one feature',
  );
  const stated = [...page.matchAll(/^\| `?(.+?)`? +\| (\d[\d,]*)( MiB)?/gm)].map(
    ([, name, digits, isMib]) => [name, Number(digits.replaceAll(',', '')) * (isMib ? 2 ** 20 : 1)],
  );

  expect(Object.fromEntries(stated)).toEqual({
    Body: LIMITS.bodyBytes,
    'Body of a plan': operations.createPlan.maxBodyBytes,
    'Body of a document': operations.ingestDocument.maxBodyBytes,
    "Body of an HTTP runner's event": HTTP_RUNNER_LIMITS.eventBytes,
    'Levels of nesting, in a file too': LIMITS.nesting,
    'Items in a page': LIMITS.pageSize,
    Transcript: LIMITS.transcriptBytesPerRun,
    'Unsent output': LIMITS.unsentBytesPerRun,
    'Characters in one entry': LIMITS.transcriptEntry,
    'Characters of summary': LIMITS.summary,
    MUSTER_MAX_CONNECTIONS: defaultOf('MUSTER_MAX_CONNECTIONS'),
    Runners: CONNECTION_LIMITS.runners,
    'Event streams': CONNECTION_LIMITS.eventStreams,
    'A2A requests': CONNECTION_LIMITS.a2aRequests,
    MUSTER_REQUESTS_PER_MINUTE: defaultOf('MUSTER_REQUESTS_PER_MINUTE'),
    MUSTER_FAILED_SIGN_INS_PER_MINUTE: defaultOf('MUSTER_FAILED_SIGN_INS_PER_MINUTE'),
    'Unfinished tasks in all plans': LIMITS.unfinishedTasksPerProject,
    'Unfinished tasks in the pool': LIMITS.planTasks,
    'Pending runs that belong to no task': LIMITS.pendingRunsPerProject,
  });
  const withOwnBodyLimit = Object.values(operations).filter((operation) => 'maxBodyBytes' in operation);
  expect(withOwnBodyLimit.map(({ name }) => name)).toEqual(['createPlan', 'ingestDocument']);
});
