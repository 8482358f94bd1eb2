import { FAILURE_REASONS, isFinished } from '@muster/contracts';
import fc from 'fast-check';
import { MAX_SEND_BACKS } from './failure-policy';
import { CHANGED, task } from './task.fixture';

test('an attempt goes through its stages, and merges only in its turn', () => {
  const it = task().pass().pass();
  expect(it).toMatchObject({ progress: { stage: 'merge', turn: 'queued', verified: true }, effects: [] });
  it.grant().pass({ summary: '', commit: 'landed', baseCommit: 'tip' });
  expect(it.progress).toMatchObject({
    status: 'completed',
    attempts: 1,
    runId: 'id-1',
    turn: null,
    result: { summary: 'did it', commit: 'landed' },
  });
});

test('a task that was sent back gives up the merge queue once its agent has to wait', () => {
  const it = task().pass().pass().grant().fail('merge_conflict');
  const move = (version, waitingFor) =>
    it.tell({ type: 'run-moved', runId: it.progress.runId, version, isRunning: true, waitingFor }).progress
      .turn;
  expect([move(1, null), move(2, 'An approval.'), it.pass().pass().progress.turn]).toEqual([
    'held',
    null,
    'queued',
  ]);
});

test('a subtask that lands while its parent still works is there for the checks', () => {
  const worked = (result) => task().tell({ type: 'dependency-added' }).pass(result).progress;
  expect(worked(CHANGED)).toMatchObject({ stage: 'merge', verified: false });
  // With no commit, the checks run on the tip of the branch.
  expect(worked({ summary: '', commit: 'b', baseCommit: 'b' })).toMatchObject({
    stage: 'verify',
    result: { commit: undefined },
  });
});

test('a task that changed nothing skips the merge', () => {
  expect(task().pass({ summary: '', commit: 'b', baseCommit: 'b' }).pass().progress.status).toBe('completed');
});

test("retries back off, and keep the failure's output for the next attempt", () => {
  const it = task({ retries: 8 });
  const waits = Array.from({ length: 8 }, () => {
    const { seconds } = it.fail('exit_code').effects.find(({ type }) => type === 'set-timer');
    it.ring();
    return seconds;
  });
  expect(waits).toEqual([1, 2, 4, 8, 16, 32, 60, 60]);
  expect(it.progress.feedback).toMatchObject({ stage: 'execute', failure: { output: 'the output' } });
  expect(it.fail('exit_code').progress).toMatchObject({ status: 'failed', attempts: 9, error: 'exit_code' });
});

test.each(['not_logged_in', 'usage_limit'])(
  '%s, which another attempt cannot mend, is not retried',
  (reason) => {
    expect(task({ retries: 2 }).fail(reason).progress.status).toBe('failed');
  },
);

test("a paused run fails its attempt, and the next is given the agent's summary", () => {
  const paused = {
    status: 'paused',
    failure: { reason: 'step_limit', message: 'm' },
    result: { summary: 'Half done.' },
  };
  expect(task({ retries: 1 }).end(paused).ring().progress).toMatchObject({
    attempts: 2,
    feedback: { failure: { output: 'Half done.' } },
  });
});

test('a task sent back holds its turn and uses no retry, a bounded number of times', () => {
  const it = task().pass().pass().grant();
  for (let round = 1; round <= MAX_SEND_BACKS; round++) {
    expect(it.fail('merge_conflict').progress).toMatchObject({
      stage: 'execute',
      turn: 'held',
      attempts: round + 1,
      feedback: { commit: 'c' },
    });
    expect(it.pass().pass().effects).toMatchObject([{ type: 'start-run', stage: 'merge' }]);
  }
  expect(it.fail('check_failed').progress).toMatchObject({ status: 'failed', turn: null });
});

test('a merge that git could not carry out is repeated without doing the work again', () => {
  const it = task().pass().pass().grant().fail('git_failed').ring();
  expect(it).toMatchObject({ progress: { attempts: 1 }, effects: [{ type: 'start-run', stage: 'merge' }] });
});

test('a task cancelled while merging is completed if its commit landed, and cancelled if not', () => {
  const cancelling = () => task().pass().pass().grant().tell({ type: 'cancel' });
  expect(cancelling()).toMatchObject({
    progress: { status: 'in-progress' },
    effects: [{ type: 'withdraw-run' }],
  });
  expect(cancelling().pass().progress.status).toBe('completed');
  expect(cancelling().fail('merge_conflict').progress.status).toBe('cancelled');
});

test('a task retried right after a cancel waits until its old run has stopped', () => {
  const it = task().tell({ type: 'cancel' });
  expect(it.progress.status).toBe('cancelled');
  expect(it.tell({ type: 'retry' })).toMatchObject({
    progress: { status: 'available' },
    effects: [],
  });
  expect(it.end({ status: 'cancelled' })).toMatchObject({
    progress: { attempts: 2 },
    effects: [{ type: 'start-run' }],
  });
  expect(task().tell({ type: 'cancel' }).pass().progress).toMatchObject({
    status: 'cancelled',
    awaitedRun: null,
  });
});

test('a red checkpoint asks for a bounded number of repairs', () => {
  const it = task({ stages: ['verify'], repairs: 1 }).fail('check_failed');
  expect(it.progress.status).toBe('blocked');
  expect(it.effects).toContainEqual(expect.objectContaining({ type: 'add-repair' }));
  expect(it.tell({ type: 'unblocked' }).fail('check_failed').progress.status).toBe('failed');
});

test('an event that comes after a newer one of its run is ignored', () => {
  const moved = (version: number, isRunning: boolean) => ({
    type: 'run-moved',
    runId: 'id-1',
    version,
    isRunning,
    waitingFor: null,
  });
  expect(task().tell(moved(5, true)).tell(moved(3, false)).progress.status).toBe('in-progress');
});

test('whatever its runs do, a task ends, always waits for exactly one thing, and ignores old runs', () => {
  const moves = fc.infiniteStream(
    fc.oneof(
      fc.constantFrom('pass', 'pass', 'cancel'),
      fc.constantFrom(...FAILURE_REASONS, 'merge_conflict', 'git_failed'),
      fc.constant('pass'),
    ),
  );
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 2 }), moves, (retries, stream) => {
      const it = task({ retries });
      const oldRuns = [];
      for (let step = 0; !isFinished(it.progress.status); step++) {
        expect(step).toBeLessThan(200);
        const { awaitedRun, awaitedTimerId, turn, stage } = it.progress;
        expect([awaitedRun, awaitedTimerId, turn === 'queued'].filter(Boolean)).toHaveLength(1);
        if (awaitedRun && stage === 'merge') expect(turn).toBe('held');

        const move = stream.next().value;
        if (move === 'cancel') it.tell({ type: 'cancel' });
        else if (awaitedTimerId) it.ring();
        else if (!awaitedRun) it.grant();
        else oldRuns.push((move === 'pass' ? it.pass() : it.fail(move)) && awaitedRun.id);

        const before = it.progress;
        for (const runId of oldRuns)
          it.tell({ type: 'run-finished', runId, outcome: { status: 'completed', result: CHANGED } });
        expect(it.progress).toBe(before);
      }
      expect(it.progress.turn).toBeNull();
      expect(it.progress.attempts).toBeLessThanOrEqual(1 + retries + MAX_SEND_BACKS);
      if (it.progress.status === 'completed') expect(it.progress.verified).toBe(true);
    }),
    { seed: 3, numRuns: 300 },
  );
});
