import {
  credentialsKeyFile,
  findPostgresTool,
  postgresVersionOf,
  writePrivateFile,
} from '@muster/local-stack';
import { eventually, Sandbox, startStack, type TestStack } from '@muster/testing';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { breakingChanges } from './breaking-changes';
import { FIXTURE_KEY, FIXTURES, OPENAPI_SNAPSHOT, PLACE, PROJECT as projectId } from './stored';

describe.each(readdirSync(FIXTURES).filter((name) => name.endsWith('.tar')))('%s', (name) => {
  const sandbox = new Sandbox();
  const home = sandbox.env.MUSTER_HOME!;
  let stack: TestStack;

  async function plan(wanted: string) {
    const { items } = await stack.client.listPlans({ projectId });
    return stack.client.getPlan({ projectId, planId: items.find(({ name }) => name === wanted)!.id });
  }

  beforeAll(async () => {
    writePrivateFile(credentialsKeyFile(home), FIXTURE_KEY);
    const { stdout } = await sandbox.muster(['restore', join(FIXTURES, name), '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ isRestored: true, key: { secrets: 1, locked: 0 } });
    stack = await startStack(sandbox);
  });
  afterAll(async () => {
    await sandbox.muster(['down']);
    sandbox.remove();
  });

  test('its plans, runs, transcript and schedule read as they were written', async () => {
    const { status, tasks } = await plan('finished');
    const run = { projectId, runId: tasks[0]!.runId! };
    expect([status, (await stack.client.getRun(run)).status]).toEqual(['completed', 'completed']);
    const { items } = await stack.client.getTranscript(run);
    // The fixture grows old, and the default settings must not take its transcript.
    expect(items.map(({ text }) => text).join('')).toContain('hello from the fixture');
    expect((await stack.client.listSchedules({ projectId })).items).toMatchObject([
      { id: 'yearly', cron: '0 0 1 1 *' },
    ]);
  });

  test('its credential opens with its key', async () => {
    expect((await stack.client.listCredentials({})).items).toMatchObject([{ host: 'git.example.com' }]);
    const { exitCode, stdout } = await sandbox.muster(['credentials', 'rotate', '--json']);
    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({ exitCode: 0, reencrypted: 1 });
  });

  test('its unfinished plan waits, and then finishes', async () => {
    const runId = (await plan('unfinished')).tasks[1]!.runId!;
    await eventually(async () =>
      expect((await stack.client.getRun({ projectId, runId })).status).toBe('pending'),
    );
    await stack.client.resumeFleet({});
    await eventually(async () => expect((await plan('unfinished')).status).toBe('completed'));
    expect((await plan('unfinished')).tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
  });

  test('it names no real folder or host', async () => {
    const folder = sandbox.folder('dumps');
    await extract({ file: join(FIXTURES, name), cwd: folder });
    const tool = await findPostgresTool('pg_restore', postgresVersionOf(home)!);
    const text = readdirSync(folder)
      .filter((file) => file.endsWith('.dump'))
      .map((dump) => execFileSync(tool, ['--data-only', '--file=-', join(folder, dump)]))
      .join('');
    const found = (pattern: RegExp) => new Set(Array.from(text.matchAll(pattern), ([, value]) => value));
    expect(found(/[\t"](\/\w+)\//g)).toEqual(new Set([PLACE.root, '/api']));
    expect(found(/"hostname": ?"(.*?)"/g)).toEqual(new Set([PLACE.hostname]));
  });

  test('the API still does all that its snapshot promises', async () => {
    const { url, token } = stack.connection;
    const response = await fetch(`${url}/openapi.json`, { headers: { authorization: `Bearer ${token}` } });
    const snapshot = JSON.parse(readFileSync(OPENAPI_SNAPSHOT, 'utf8'));
    expect(breakingChanges(snapshot, (await response.json()) as typeof snapshot)).toEqual([]);
  });
});
