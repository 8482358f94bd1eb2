import { FAILURE_REASONS, isFinished } from '@muster/contracts';
import fc from 'fast-check';
import { MAX_TRIAGES } from './failure-policy';
import { task } from './task.fixture';

const says = (answer) => ({ summary: '', answer: { reason: 'Because.', ...answer } });
const ACCEPT = says({ verdict: 'accept' });
const REJECT = says({ verdict: 'reject', changes: ['Add a test.'] });
const PAUSED = { status: 'paused', failure: { reason: 'silent', message: 'Silent.' } };
const ada = { assignedTo: 'ada' };
const trail = ({ progress }) => progress.decisions.map(({ kind, outcome, by }) => `${kind} ${outcome} ${by}`);
const answer = (it, denial = null, note = undefined) =>
  it.tell({ type: 'approval-answered', approvalId: it.progress.awaitedApproval.id, denial, note });

describe('review', () => {
  test('a rejection goes back with the work, uses no retry, and each new attempt is reviewed again', () => {
    const it = task({ reviews: 3 }).pass().pass().pass(REJECT);
    expect(it.progress).toMatchObject({
      stage: 'execute',
      attempts: 2,
      used: { retries: 0 },
      feedback: { commit: 'c', keepsWork: true, failure: { output: '- Add a test.' } },
    });
    it.pass().pass().pass(ACCEPT).grant().fail('merge_conflict').pass().pass();
    expect(it.progress.stage).toBe('review');
    expect(it.pass(ACCEPT).pass().progress).toMatchObject({
      status: 'completed',
      result: { summary: 'did it' },
    });
  });

  test('the last rejection fails the task, whatever retries it has', () => {
    const it = task({ reviews: 2, retries: 5 }).pass().pass().pass(REJECT).pass().pass().pass(REJECT);
    expect(it.progress).toMatchObject({
      status: 'failed',
      error: 'The reviewer rejected the work: Because.',
    });
  });

  test('work that changed nothing is reviewed too', () => {
    expect(
      task({ reviews: 1 }).pass({ summary: '', commit: 'b', baseCommit: 'b' }).pass().progress.stage,
    ).toBe('review');
  });

  test('a reviewer that fails is asked again, and then the task fails or goes to a person', () => {
    const broken = (rules) =>
      task({ reviews: 3, ...rules })
        .pass()
        .pass()
        .fail('agent_error')
        .ring()
        .pass(says({ verdict: 'yes' }))
        .ring()
        .fail('timeout');
    expect(broken({}).progress).toMatchObject({
      status: 'failed',
      attempts: 1,
      error: 'The review failed. timeout',
    });
    const asked = broken({ triage: true });
    expect(asked.progress.awaitedApproval.gate).toBe('merge_task');
    expect(answer(asked).progress.stage).toBe('merge');
  });

  test('with no model at hand, checks that passed decide, and nothing else does', () => {
    const checked = task({ reviews: 3 }).pass().pass().fail('no_judge');
    expect([checked.progress.stage, trail(checked)]).toEqual(['merge', ['review skip rules']]);
    expect(
      task({ reviews: 3, stages: ['execute'] })
        .pass()
        .fail('no_judge').progress.status,
    ).toBe('failed');
  });

  test('the evaluator cannot accept its own work', () => {
    expect(
      task({ reviews: 3 }, { assignedTo: 'muster-evaluator' }).pass().pass().pass(ACCEPT).progress.status,
    ).toBe('failed');
  });

  test("a person's comment withdraws the approval and goes back with the work", () => {
    const it = task({ approval: 'before-merge' })
      .pass()
      .pass()
      .tell({ type: 'request-changes', comment: 'Rename it.' });
    expect(it.effects.map(({ type }) => type)).toEqual([
      'release-workspace',
      'withdraw-approval',
      'start-run',
    ]);
    expect(it.progress.feedback).toMatchObject({ commit: 'c', keepsWork: true });
    it.fail('exit_code').tell({ type: 'retry' });
    expect(it.progress).toMatchObject({ attempts: 3, revisions: ['Rename it.'] });
  });

  test('a review that has to wait gives up the merge queue', () => {
    const it = task({ reviews: 3 }).pass().pass().pass(ACCEPT).grant().fail('merge_conflict').pass().pass();
    expect(it.progress).toMatchObject({ stage: 'review', turn: 'held' });
    const runId = it.progress.awaitedRun.id;
    it.tell({ type: 'run-moved', runId, version: 2, isRunning: true, waitingFor: 'A rate limit.' });
    expect(it.progress.turn).toBeNull();
    expect(it.pass(ACCEPT).progress).toMatchObject({ stage: 'merge', turn: 'queued' });
  });

  test('an agent cannot claim a task whose reviewer would not see its worktree', () => {
    const it = task({ reviews: 3, stages: ['execute', 'merge'] }, { starts: 'when-taken' });
    const claim = { type: 'claim', claimId: 'c', claimant: 'ada', seconds: 60, renews: false };
    expect(it.tell({ ...claim, runId: 'run' }).progress.status).toBe('available');
    expect(it.tell(claim).progress.status).toBe('claimed');
  });
});

describe('triage', () => {
  test('it comes once the retries are used, and a paused run goes to it at once', () => {
    const it = task({ triage: true, retries: 1 }, ada);
    expect(it.fail('exit_code').ring().fail('exit_code').progress.stage).toBe('triage');
    const paused = task({ triage: true, retries: 1 }, ada)
      .end(PAUSED)
      .pass(says({ action: 'resume', advice: 'Hurry.' }));
    expect(paused.progress).toMatchObject({
      stage: 'execute',
      used: { retries: 0 },
      feedback: { keepsWork: true, advice: 'Hurry.', paused: { runId: 'id-1', agentId: 'ada' } },
    });
  });

  test('with no model it resumes, or else reassigns, or else asks a person', () => {
    expect(trail(task({ triage: true }, ada).end(PAUSED).fail('no_judge'))[1]).toBe('triage resume rules');
    const it = task({ triage: true }, ada)
      .fail('exit_code')
      .fail('no_judge')
      .pass(says({ agent: 'bob', isByRule: true }));
    expect(it.progress).toMatchObject({ stage: 'execute', assignedTo: 'bob', failedAgents: ['ada'] });
    it.fail('exit_code')
      .fail('no_judge')
      .pass(says({ agent: null, isByRule: true }));
    expect(it.progress).toMatchObject({ assignedTo: 'bob', awaitedApproval: { gate: 'continue_task' } });
    expect(answer(it, null, 'Use v2.').progress).toMatchObject({
      stage: 'execute',
      feedback: { advice: 'Use v2.' },
    });
  });

  test('an action that was not on offer is left to the rules', () => {
    const it = task({ triage: true, command: 'x' })
      .fail('exit_code')
      .pass(says({ action: 'reassign' }));
    expect(trail(it)[1]).toBe('triage escalate rules');
    expect(answer(it, 'Denied.').progress).toMatchObject({ status: 'failed', error: 'exit_code Denied.' });
  });

  test.each(['not_logged_in', 'no_credit'])('%s goes straight to a person', (reason) => {
    expect(task({ triage: true, retries: 2 }, ada).fail(reason).progress.awaitedApproval.gate).toBe(
      'continue_task',
    );
  });

  test('a judge that always says retry is overruled', () => {
    const it = task({ triage: true }, ada);
    for (let round = 0; round < MAX_TRIAGES; round++) it.fail('exit_code').pass(says({ action: 'retry' }));
    expect(it.fail('exit_code').progress.awaitedApproval.gate).toBe('continue_task');
  });

  test('the approval to start does not cover the agent that takes over', () => {
    const it = answer(task({ triage: true, approval: 'before' }, ada))
      .fail('exit_code')
      .pass(says({ action: 'reassign' }));
    expect(it.progress.awaitedApproval.gate).toBe('start_task');
  });
});

test('a selector that fails is followed by the rules, and an assignment overrules both', () => {
  const it = task({}, { needsAgent: true }).fail('invalid_answer');
  expect(it.progress).toMatchObject({ stage: 'select', attempts: 0, used: { repeats: 1 } });
  it.tell({ type: 'assign', assignee: 'eve', round: 0 }).pass(says({ agent: 'bob' }));
  expect(it.progress).toMatchObject({ stage: 'execute', assignedTo: 'eve' });
});

test('a discussion comes first and once, and its winner does the work; one that is left is withdrawn', () => {
  const discussing = () => task({ discuss: { agents: ['ada', 'bob'] }, retries: 1 });
  const moved = (version, end) => ({
    type: 'discussion-moved',
    discussionId: 'id-1',
    version,
    waitingFor: 'Votes.',
    end,
  });
  const it = discussing()
    .tell(moved(3, { text: 'Use Redis.', proposedBy: 'bob', decidedBy: 'all' }))
    .tell(moved(2));
  expect(it.fail('exit_code').ring().progress).toMatchObject({
    stage: 'execute',
    assignedTo: 'bob',
    discussion: { agreed: 'Use Redis.' },
  });
  const cancelled = discussing().tell({ type: 'cancel' });
  expect(cancelled.effects).toEqual([{ type: 'withdraw-discussion', discussionId: 'id-1' }]);
  expect(cancelled.tell({ type: 'retry' }).progress.stage).toBe('discuss');
});

test('whatever its judges say, a task ends or reaches a person, and only accepted work is completed', () => {
  const answers = [
    ACCEPT,
    REJECT,
    ...['retry', 'resume', 'reassign', 'escalate'].map((action) => says({ action })),
    ...['bob', null].map((agent) => says({ agent })),
  ];
  const reasons = FAILURE_REASONS.filter((reason) => reason !== 'no_judge');
  const moves = fc.infiniteStream(
    fc.tuple(fc.nat(9), fc.constantFrom(...answers), fc.constantFrom(...reasons)),
  );
  fc.assert(
    fc.property(fc.boolean(), moves, (triage, stream) => {
      const it = task({ retries: 1, reviews: 2, triage }, { needsAgent: true });
      let acceptedAttempt;
      for (let step = 0; !isFinished(it.progress.status) && !it.progress.awaitedApproval; step++) {
        expect(step).toBeLessThan(400);
        const { awaitedRun, awaitedTimerId, turn, stage, attempts } = it.progress;
        expect([awaitedRun, awaitedTimerId, turn === 'queued'].filter(Boolean)).toHaveLength(1);
        const [die, said, reason] = stream.next().value;
        if (awaitedTimerId) it.ring();
        else if (!awaitedRun) it.grant();
        else if (die === 0) it.fail(reason);
        else if (die === 1) it.end(PAUSED);
        else if (!['select', 'review', 'triage'].includes(stage)) it.pass();
        else if (it.pass(said) && stage === 'review' && said === ACCEPT) acceptedAttempt = attempts;
      }
      expect(it.progress.turn).toBeNull();
      if (it.progress.status === 'completed') expect(acceptedAttempt).toBe(it.progress.attempts);
    }),
    { seed: 8, numRuns: 500 },
  );
});
