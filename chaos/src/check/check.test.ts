import { outputOf } from '../work/terms';
import { check, RULES } from './check';
import type { Evidence } from './evidence';

const at = (second: number) => new Date(second * 1000).toISOString();

/** The record of a small trial in which all went well. */
function cleanEvidence() {
  const [runs, feed, ledger, transcripts] = [[], [], [], {}];
  const note = (what, plan, key, value = '-') => ledger.push({ what, plan, key, value });
  const tell = (type, second, data) =>
    feed.push({ seq: feed.length + 1, id: `e${feed.length}`, type, at: at(second), data });
  function run(id, kind, summary, fields = {}) {
    const start = runs.length * 2;
    runs.push({
      id,
      kind,
      status: 'completed',
      taskId: id,
      attempt: 1,
      fence: 2,
      parentRunId: null,
      failure: null,
      result: { summary },
      finishedAt: at(start + 1),
      ...fields,
    });
    tell('run.started', start, { runId: id, version: 1, runnerId: 'r' });
    tell('run.finished', start + 1, { runId: id, version: 2 });
    return { id, key: id, runId: id, status: 'completed', attempts: 1, dependsOn: [], result: { summary } };
  }
  function command(plan, key, dependsOn = []) {
    note('start', plan, key, key);
    note('end', plan, key, key);
    transcripts[key] = [
      { cursor: '1', fence: 1, type: 'stdout', text: 'stale began\n' },
      { cursor: '2', fence: 2, type: 'stdout', text: outputOf(key) },
    ];
    return { ...run(key, 'command', outputOf(key)), dependsOn };
  }
  const plan = (name, tasks, status = 'completed') => ({ id: name, name, status, tasks });

  note('approve', 'merges-1', 'gated', 'a1');
  note('check', 'merges-1', 'tree', 'first');
  note('check', 'merges-1', 'tree', 'first,gated');
  note('approve', 'agents-2', 'granted', 'a2');
  note('act', 'agents-2', 'granted');
  note('answer', 'spender-3', 'spend', '2000');
  note('tick', '-', '-', 'tick-1');
  const plans = [
    plan('merges-1', [command('merges-1', 'first'), command('merges-1', 'gated', ['first'])]),
    plan('agents-2', [run('lead', 'prompt', 'Did a. Did b.')]),
    plan('spender-3', [], 'cancelled'),
    plan('witness-4', [command('witness-4', 'witness')]),
  ];
  for (const job of ['a', 'b']) run(job, 'prompt', `Did ${job}.`, { parentRunId: 'lead', taskId: 'lead' });

  const history = {
    faults: [{ kind: 'kill', target: 'nats', from: 0, to: 1000 }],
    recoveries: [{ after: 'kill nats', ms: 99_000 }],
    deaths: [],
    answers: [
      { path: '/a', status: 503, retryAfter: '1', during: 'kill nats' },
      { path: '/a', status: null },
    ],
    refusals: [],
    plans: [{ id: 'merges-1', name: 'merges-1' }],
    results: [{ taskId: 'first', runId: 'first', summary: outputOf('first') }],
    approvals: [{ id: 'a1', status: 'approved' }],
    entries: [{ runId: 'first', cursor: '1', fence: 1, text: 'stale began\n' }],
    events: [{ seq: 1, id: 'e0' }],
  };
  const state = {
    plans,
    runs,
    transcripts,
    feed,
    approvals: [{ id: 'a1', status: 'approved' }],
    budgets: [{ id: 'spender-3', spent: { tokens: 2500 } }],
    firings: [
      {
        number: 2,
        status: 'success',
        runId: 'tick-1',
        scheduledAt: at(10),
        through: at(10),
        startedAt: at(10),
      },
      { number: 1, status: 'skipped', runId: null, scheduledAt: at(0), through: at(5), startedAt: null },
    ],
    parked: [],
    commits: {
      'merges-1': [
        { id: 'c1', marks: ['first'] },
        { id: 'c2', marks: ['first', 'gated'] },
      ],
    },
    leftovers: [],
  };
  return { history, ledger, state };
}

function rulesBrokenBy(damage) {
  const evidence = cleanEvidence();
  damage({ ...evidence.state, history: evidence.history, ledger: evidence.ledger });
  return [...new Set(check(evidence as unknown as Evidence).map(({ rule }) => rule))];
}

const line = (ledger, what, key) => ledger.findIndex((entry) => entry.what === what && entry.key === key);
const startTogether = (feed, kinds: string[]) =>
  feed
    .filter(({ type, data }) => type === 'run.started' && kinds.includes(data.runId))
    .forEach((event) => (event.at = at(0)));
const failure = (reason) => ({ reason, message: '' });

const DAMAGE: [rule: string, what: string, damage: (evidence) => unknown][] = [
  ['plansKept', 'a lost plan', ({ plans }) => (plans[0].id = 'another')],
  ['plansKept', 'a plan made twice', ({ plans }) => plans.push({ ...plans[0], id: 'copy', tasks: [] })],
  ['resultsKept', 'a changed result', ({ history }) => (history.results[0].summary = 'other')],
  ['approvalsKept', 'a changed answer', ({ approvals }) => (approvals[0].status = 'denied')],
  ['transcriptsKept', 'a lost entry', ({ transcripts }) => transcripts.first.shift()],
  ['eventsKept', 'a changed feed', ({ feed }) => (feed[0].id = 'other')],
  ['eventsKept', 'a gap in what was told', ({ history }) => history.events.push({ seq: 3, id: 'e1' })],
  ['eventsKept', 'a lost end', ({ feed }) => feed.pop()],
  ['eventsKept', 'a doubled end', ({ feed }) => feed.push(feed[1])],
  ['eventsKept', 'a parked event', ({ parked }) => parked.push({})],
  ['oneResult', 'two results', ({ runs }) => runs.push(runs[0])],
  ['oneResult', 'the result of an old lease', ({ runs }) => (runs[0].fence = 3)],
  ['oneResult', "a result that is not its run's", ({ runs }) => (runs[0].result = { summary: 'other' })],
  ['oneResult', 'a cut transcript', ({ transcripts }) => (transcripts.gated[1].text = 'gated began\n')],
  ['oneResult', 'a result from nowhere', ({ ledger }) => ledger.splice(line(ledger, 'end', 'gated'), 1)],
  [
    'dependenciesFirst',
    'an early start',
    ({ ledger }) => ledger.push(...ledger.splice(line(ledger, 'end', 'first'), 1)),
  ],
  ['approvalFirst', 'an ungated start', ({ ledger }) => ledger.push(ledger.shift())],
  [
    'approvalFirst',
    'an approval used twice',
    ({ ledger }) =>
      ledger.push(ledger[line(ledger, 'approve', 'granted')], ledger[line(ledger, 'act', 'granted')]),
  ],
  [
    'approvalFirst',
    'a denied command',
    ({ ledger }) => ledger.push({ what: 'act', plan: 'agents-2', key: 'refused' }),
  ],
  ['subAgentsOnce', 'a third sub-agent', ({ runs }) => runs.push(runs.at(-1))],
  ['subAgentsOnce', 'a result not handed up', ({ runs }) => (runs.at(-1).result.summary = 'Did c.')],
  ['mergedOnceAndChecked', 'an unchecked commit', ({ ledger }) => ledger.splice(1, 1)],
  [
    'mergedOnceAndChecked',
    'a second merge',
    ({ commits }) => commits['merges-1'].push(commits['merges-1'][1]),
  ],
  ['mergedOnceAndChecked', 'a lost merge', ({ commits }) => commits['merges-1'].pop()],
  ['firedOnce', 'a time that fired twice', ({ firings }) => (firings[1].through = at(10))],
  ['firedOnce', 'a time that is not accounted for', ({ firings }) => (firings[1].through = at(0))],
  ['firedOnce', 'a run with no firing', ({ ledger }) => ledger.push({ what: 'tick', value: 'stray' })],
  ['firedOnce', 'a success with no run', ({ ledger }) => ledger.splice(line(ledger, 'tick', '-'), 1)],
  ['workersWithinLimit', 'three agents', ({ feed }) => startTogether(feed, ['lead', 'a', 'b'])],
  [
    'workersWithinLimit',
    'four runs on a runner',
    ({ feed }) => startTogether(feed, ['gated', 'witness', 'a']),
  ],
  [
    'spendWithinBudget',
    'overspending',
    ({ ledger, budgets }) => (ledger[line(ledger, 'answer', 'spend')].value = budgets[0].spent.tokens = 3001),
  ],
  ['spendWithinBudget', 'uncounted spending', ({ budgets }) => (budgets[0].spent.tokens = 1999)],
  ['everythingFinishes', 'a stuck plan', ({ plans }) => (plans[1].status = 'running')],
  ['everythingFinishes', 'a failed plan', ({ plans }) => (plans[1].status = 'failed')],
  ['everythingFinishes', 'a stuck run', ({ runs }) => runs.push({ id: 'stuck', status: 'pending' })],
  [
    'everythingFinishes',
    'an open request',
    ({ approvals }) => approvals.push({ id: 'a3', status: 'pending' }),
  ],
  ['everythingFinishes', 'a stuck firing', ({ firings }) => (firings[0].status = 'running')],
  ['everythingFinishes', 'a dead schedule', ({ history }) => (history.faults[0].to = 11_000)],
  ['everythingFinishes', 'no recovery', ({ history }) => (history.recoveries[0].ms = null)],
  ['noRunFails', 'a failed run', ({ runs }) => (runs.at(-1).failure = failure('timeout'))],
  ['noRunFails', 'a run given up too soon', ({ runs }) => (runs.at(-1).failure = failure('runner_lost'))],
  [
    'sleepCostsNothing',
    'a second execution',
    ({ ledger }) => ledger.push(ledger[line(ledger, 'start', 'witness')]),
  ],
  ['outagesAreClear', 'a hang', ({ history }) => (history.answers[0].status = null)],
  ['outagesAreClear', 'no Retry-After', ({ history }) => (history.answers[0].retryAfter = null)],
  ['outagesAreClear', 'a 500', ({ history }) => (history.answers[0].status = 500)],
  ['outagesAreClear', 'a refused call', ({ history }) => history.refusals.push('no')],
  [
    'noProcessDies',
    'a crash',
    ({ history }) => history.deaths.push({ member: 'postgres', at: 1, cause: '' }),
  ],
  ['nothingLeftOver', 'a worktree', ({ leftovers }) => leftovers.push('The worktree')],
];

test('a clean record breaks no rule, however slow the stack was', () => {
  expect(rulesBrokenBy(() => undefined)).toEqual([]);
});

test.each(DAMAGE)('%s alone finds %s', (rule, _what, damage) => {
  expect(rulesBrokenBy(damage)).toEqual([rule]);
});

test('every rule is shown to fail', () => {
  expect(new Set(DAMAGE.map(([rule]) => rule))).toEqual(new Set(Object.keys(RULES)));
});

test.each([
  ['runner-1', ['noProcessDies']],
  ['servers', ['noRunFails']],
])('a full disk of %s excuses only what works on that disk', (target, broken) => {
  const rules = rulesBrokenBy(({ history, runs }) => {
    history.faults.push({ kind: 'fill', target, from: 0, to: 1000 });
    history.deaths.push({ member: 'postgres', at: 500, cause: '' });
    runs.at(-1).failure = { reason: 'git_failed', message: 'No space left on device' };
  });
  expect(rules).toEqual(broken);
});

test('a plan may fail once one of its runs has lost five runners', () => {
  const rules = rulesBrokenBy(({ plans, runs }) => {
    plans[1].status = 'failed';
    Object.assign(runs[2], { planId: plans[1].id, fence: 5, failure: failure('runner_lost') });
  });
  expect(rules).toEqual([]);
});
