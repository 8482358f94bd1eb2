import { isFinished, LIMITS } from '@muster/contracts';
import fc from 'fast-check';
import assert from 'node:assert';
import { advance } from './advance';
import { initialProgress } from './progress';
import { refusalOf, STALE_CLAIM } from './refusals';

const workedAt = { demands: {}, place: { hostname: 'h', directory: '/d' } };

/** A task, with what the rest of the system would know of it. */
function task(rules = {}, start = {}) {
  let ids = 0;
  const world = {
    rules: { stages: ['execute', 'verify', 'merge'], retries: 1, repairs: 0, ...rules },
    unmet: 0,
    now: '2026-01-01T00:00:00.000Z',
    newId: () => `id-${++ids}`,
  };
  const self = {
    world,
    progress: { ...initialProgress(null), ...start },
    effects: [],
    liveRuns: new Set<string>(),
    openApprovals: new Set<string>(),
    tell(event) {
      Object.assign(self, advance(self.progress, event, world));
      for (const effect of self.effects) {
        if (effect.type === 'start-run') self.liveRuns.add(effect.runId);
        if (effect.type === 'ask-approval') self.openApprovals.add(effect.approvalId);
        if (effect.type === 'withdraw-approval') self.openApprovals.delete(effect.approvalId);
      }
      return self;
    },
    end(outcome) {
      const [runId = 'none'] = self.liveRuns;
      self.liveRuns.delete(runId);
      return self.tell({ type: 'run-finished', runId, outcome, workedAt });
    },
    pass: () =>
      self.end({ status: 'completed', result: { summary: '', commit: world.newId(), baseCommit: 'b' } }),
    fail: (reason) => self.end({ status: 'failed', failure: { reason, message: reason } }),
    answer(denial = null) {
      const [approvalId = 'none'] = self.openApprovals;
      self.openApprovals.delete(approvalId);
      return self.tell({ type: 'approval-answered', approvalId, denial });
    },
    assign: (assignee) => self.tell({ type: 'assign', assignee, round: 0 }),
    claim: (claimId) => self.tell({ type: 'claim', claimId, claimant: claimId, seconds: 60, renews: false }),
    complete: (claimId) => self.tell({ type: 'complete', claimId, result: { summary: 'Said so.' } }),
  };
  return self.tell({ type: 'unblocked' });
}

test('a denial fails the task with its reason, and uses no retry', () => {
  const it = task({ approval: 'before', retries: 5 }).answer('Not today.');
  expect(it.progress).toMatchObject({ status: 'failed', error: 'Not today.', attempts: 0 });
  expect(it.tell({ type: 'retry' }).effects).toMatchObject([{ type: 'ask-approval', gate: 'start_task' }]);
});

test('work that is sent back gives up its turn, and is shown again before it merges', () => {
  const it = task({ approval: 'before-merge' }).pass().pass().answer().tell({ type: 'turn-granted' });
  expect(it.fail('merge_conflict').pass().pass().progress).toMatchObject({ stage: 'approval', turn: null });
});

test('without a repository, before-merge holds back the completion', () => {
  const it = task({ stages: ['execute'], approval: 'before-merge' }).pass();
  expect(it.progress.status).toBe('in-progress');
  expect(it.answer().progress.status).toBe('completed');
});

test('past the last round a task waits for a person, and then counts from zero', () => {
  expect(task({}, { round: LIMITS.rounds }).progress.stage).toBe('execute');
  const it = task({}, { round: LIMITS.rounds + 1 });
  expect(it.progress.stage).toBe('approval');
  expect(it.answer().progress).toMatchObject({ stage: 'execute', round: 0 });
});

test('a claim is over at its time, even before its timer fires', () => {
  const it = task({}, { starts: 'when-taken' }).claim('c');
  const refusalAt = (now: string) =>
    refusalOf(it.progress, { type: 'complete', claimId: 'c' }, { ...it.world, now });
  expect(refusalAt('2026-01-01T00:00:59.999Z')).toBeUndefined();
  expect(refusalAt('2026-01-01T00:01:00.000Z')).toBe(STALE_CLAIM);
});

test('an agent that gives up its own task fails it when its run ends', () => {
  const it = task();
  it.tell({ type: 'fail', claimId: it.progress.runId, error: 'It cannot be done.' });
  expect(it.progress.stage).toBe('execute');
  expect(it.pass().progress).toMatchObject({ status: 'failed', error: 'It cannot be done.' });
});

test('reassigning tells both agents', () => {
  expect(task().assign('ann').assign('bob').effects).toEqual([
    { type: 'tell-agent', agentId: 'ann', action: 'unassigned' },
    { type: 'tell-agent', agentId: 'bob', action: 'reassigned' },
  ]);
});

const MOVES = {
  pass: (it) => it.pass(),
  conflict: (it) => it.fail('merge_conflict'),
  gitFails: (it) => it.fail('git_failed'),
  stop: (it) => it.end({ status: 'cancelled' }),
  start: (it) =>
    it.tell({
      type: 'run-moved',
      runId: [...it.liveRuns][0] ?? 'none',
      version: 1,
      isRunning: true,
      runnerId: 'r',
    }),
  ring: (it) => it.tell({ type: 'timer-fired', timerId: it.progress.awaitedTimerId ?? 'none' }),
  grant: (it) => it.tell({ type: 'turn-granted' }),
  approve: (it) => it.answer(),
  deny: (it) => it.answer('No.'),
  assignAnn: (it) => it.assign('ann'),
  assignBob: (it) => it.assign('bob'),
  rename: (it) => it.tell({ type: 'set-assignee', assignee: 'bob' }).tell({ type: 'reopen' }),
  unassign: (it) => it.assign(null),
  retire: (it) => it.tell({ type: 'assignee-retired', agentId: 'ann', heirId: 'bob' }),
  remove: (it) => it.tell({ type: 'assignee-retired', agentId: 'bob', heirId: null }),
  claim: (it) => it.claim('c'),
  complete: (it) => it.complete('c'),
  close: (it) => it.complete(undefined),
  attach: (it) => it.tell({ type: 'attach' }),
  handBack: (it) => it.tell({ type: 'hand-back', work: { commit: it.world.newId(), baseCommit: 'b' } }),
  cancel: (it) => it.tell({ type: 'cancel' }),
  retry: (it) => it.tell({ type: 'retry' }),
  depend: (it) => ((it.world.unmet = 1), it.tell({ type: 'dependency-added' })),
  meet: (it) => ((it.world.unmet = 0), it.tell({ type: 'unblocked' })),
};

test('whatever is asked of a task, and in any order, no rule is bypassed and it never waits for nothing', () => {
  const forward = fc.constantFrom('pass', 'pass', 'approve', 'grant', 'ring', 'meet', 'start');
  const moves = fc.array(fc.oneof(forward, fc.constantFrom(...Object.keys(MOVES))), {
    maxLength: 60,
    size: 'max',
  });
  const rules = fc.record({
    approval: fc.constantFrom(undefined, 'before', 'before-merge'),
    stages: fc.constantFrom(['execute'], ['execute', 'verify'], ['branch', 'execute', 'verify', 'merge']),
  });
  fc.assert(
    fc.property(
      rules,
      fc.constantFrom('by-itself', 'when-taken'),
      moves,
      ({ approval, stages }, starts, names) => {
        const it = task({ approval, stages }, { starts });
        const approved = new Set<string>();
        for (const name of names) {
          const before = it.progress;
          const gate = name === 'approve' && before.awaitedApproval?.gate;
          if (gate)
            approved.add(`${gate} ${gate === 'start_task' ? before.assignedTo : before.result?.commit}`);
          MOVES[name](it);

          const { status, stage, turn, assignedTo, result, ...rest } = it.progress;
          const started = it.effects.find(({ type }) => type === 'start-run')?.stage;
          assert(it.liveRuns.size <= 1, 'two runs at once');
          assert.equal(it.openApprovals.size, stage === 'approval' ? 1 : 0);
          if (before.status === 'completed') assert(it.progress === before, 'changed after its end');
          if (started === 'execute') assert.equal(it.world.unmet, 0);
          if (started === 'execute' && approval === 'before')
            assert(approved.has(`start_task ${assignedTo}`));
          if (started === 'merge' && approval === 'before-merge')
            assert(approved.has(`merge_task ${result.commit}`));
          if (stage === 'approval' || rest.isPooled || rest.claim) assert(!turn && it.liveRuns.size === 0);
          if (status === 'completed' && stages.includes('verify'))
            assert(rest.verified, 'completed unchecked');
          const waits = [
            it.liveRuns.size,
            it.openApprovals.size,
            rest.awaitedTimerId,
            turn === 'queued',
            rest.isPooled,
          ];
          const isHeld = rest.isAttached || (status === 'blocked' && it.world.unmet > 0);
          assert(isFinished(status) ? !turn && !rest.isPooled : waits.some(Boolean) || isHeld, 'stranded');
        }
      },
    ),
    { seed: 7, numRuns: 2000 },
  );
});
