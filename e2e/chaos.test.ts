import { REPOSITORY_ROOT } from '@muster/testing';
import { execa } from 'execa';

test('a split stack at work loses nothing when its processes are killed, and NATS and Redis are wiped', async () => {
  const { stdout, stderr, exitCode } = await execa({
    cwd: REPOSITORY_ROOT,
    reject: false,
    timeout: 590_000,
  })`node chaos/launch.mjs chaos --scenario quick --seed 1 --json`;
  if (!stdout) throw new Error(stderr);

  const { faults, work, violations } = JSON.parse(stdout).scenarios.quick;
  expect(violations).toEqual([]);
  expect(faults).toEqual({ kill: 7, wipe: 2 });
  for (const kind of ['subAgents', 'approvals', 'merges', 'firings']) expect(work[kind]).toBeGreaterThan(0);
  expect(exitCode).toBe(0);
}, 600_000);
