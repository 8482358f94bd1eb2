import { eventually, Sandbox } from '@muster/testing';
import { randomUUID } from 'node:crypto';
import { createTestRun } from '../testing/test-run';
import { openGuardedProcesses } from './guarded-processes';
import { createProcessHost } from './local-process-host';
import { listProcesses } from './process-table';

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

const open = (runnerId: string) =>
  openGuardedProcesses({ path: sandbox.folder(runnerId), runnerId }, sandbox.env, {
    limitSeconds: () => 600,
    onKilled: () => undefined,
  });
const isAlive = async (pid: number) => (await listProcesses()).some((row) => row.pid === pid);

it("kills what a former holder of its folder left running, and nothing of another runner's", async () => {
  const runnerId = randomUUID();
  const [orphan, stranger] = [runnerId, randomUUID()].map((id) =>
    createProcessHost({ env: sandbox.env, mark: `${id}.former` }).spawn(
      createTestRun(sandbox.work).context,
      'cat',
      [],
    ),
  );
  const processes = await open(runnerId);
  await orphan!.exited;
  await processes.close();
  stranger!.stdin.end();
  expect(await stranger!.exited).toEqual({ exitCode: 0, signal: null });
});

it('lets a daemon outlive its run, but not the runner', async () => {
  const processes = await open(randomUUID());
  const daemonize = `node -e 'const child = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
    child.unref(); console.log(String(child.pid))'`;
  const pid = Number((await processes.runShell(createTestRun(sandbox.work).context, daemonize)).stdoutTail);
  expect(await isAlive(pid)).toBe(true);
  await processes.close();
  await eventually(async () => expect(await isAlive(pid)).toBe(false));
});
