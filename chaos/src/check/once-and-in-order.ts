import { GATED_TASK, isOfKind, JOBS, markIn, outputOf, SCHEDULE } from '../work/terms';
import type { Evidence, LedgerLine, Rule } from './evidence';
import { repeated, tasksOf } from './views';

function placeOf({ ledger }: Evidence, wanted: Partial<LedgerLine>): number {
  const fields = Object.entries(wanted) as [keyof LedgerLine, string][];
  const place = ledger.findIndex((line) => fields.every(([field, value]) => line[field] === value));
  return place === -1 ? Infinity : place;
}

export const oneResult: Rule = (evidence) =>
  tasksOf(evidence).flatMap(({ task, label }) => {
    if (task.status !== 'completed') return [];
    const { runs, transcripts } = evidence.state;
    const [run, ...others] = runs.filter(
      ({ taskId, attempt, kind, status, parentRunId }) =>
        taskId === task.id &&
        attempt === task.attempts &&
        status === 'completed' &&
        parentRunId === null &&
        (kind === 'command' || kind === 'prompt'),
    );
    if (others.length > 0) return `${label} has ${others.length + 1} accepted results.`;
    if (run?.id !== task.runId || run.result?.summary !== task.result?.summary)
      return `${label} has a result that its run does not have.`;
    if (run.kind !== 'command') return [];

    const mark = markIn(run.result?.summary);
    if (placeOf(evidence, { what: 'end', value: mark }) === Infinity)
      return `${label} has the result of an execution that never ended.`;
    const printed = transcripts[run.id]?.filter(
      ({ type, fence }) => type === 'stdout' && fence === run.fence,
    );
    return printed?.map(({ text }) => text).join('') === outputOf(mark)
      ? []
      : `${label} has a result that is not what its last lease, number ${run.fence}, printed.`;
  });

export const dependenciesFirst: Rule = (evidence) =>
  tasksOf(evidence).flatMap(({ plan, task, label }) => {
    const start = placeOf(evidence, { what: 'start', plan: plan.name, key: task.key });
    return plan.tasks
      .filter(({ key }) => task.dependsOn.includes(key))
      .filter(({ result }) => start < placeOf(evidence, { what: 'end', value: markIn(result?.summary) }))
      .map(({ key }) => `${label} started before the accepted execution of ${key} had ended.`);
  });

export const approvalFirst: Rule = (evidence) => {
  const unspent = new Map<string, Set<string>>();
  const spent = new Set<string>();
  return evidence.ledger.flatMap(({ what, plan, key, value }) => {
    const label = `${plan}/${key}`;
    const approvals = unspent.get(label) ?? new Set<string>();
    if (what === 'approve' && !spent.has(value)) unspent.set(label, approvals.add(value));
    if (what !== 'act' && !(what === 'start' && key === GATED_TASK)) return [];
    const [approval] = approvals;
    if (approval === undefined) return `${label} ran without an approval.`;
    // A task may be executed again, but an agent's command is approved for one time.
    if (what === 'act' && approvals.delete(approval)) spent.add(approval);
    return [];
  });
};

export const subAgentsOnce: Rule = (evidence) =>
  tasksOf(evidence).flatMap(({ plan, task, label }) => {
    if (!isOfKind(plan, 'agents') || task.status !== 'completed') return [];
    const children = evidence.state.runs.filter(({ parentRunId }) => parentRunId === task.runId);
    if (children.length !== JOBS.length)
      return `${label} asked for ${JOBS.length} sub-agents, and got ${children.length}.`;
    return children
      .filter(
        ({ status, result }) =>
          status === 'cancelled' || !task.result?.summary.includes(result?.summary ?? ''),
      )
      .map(({ id }) => `${label} did not get the result of its sub-agent ${id}.`);
  });

export const mergedOnceAndChecked: Rule = ({ ledger, state }) =>
  state.plans.flatMap(({ id, name, status, tasks }) => {
    const commits = state.commits[id];
    if (!commits) return [];
    const checked = ledger
      .filter(({ what, plan }) => what === 'check' && plan === name)
      .map(({ value }) => value);
    const unchecked = commits.filter(({ marks }) => !checked.includes(marks.join()));
    const accepted = tasks.map(({ result }) => markIn(result?.summary)).sort();
    const isExact = commits.length === tasks.length && commits.at(-1)?.marks.join() === accepted.join();
    return [
      ...unchecked.map((commit) => `${name} landed ${commit.id}, whose files no check has seen.`),
      ...(status === 'completed' && !isExact
        ? [`The branch of ${name} is not one commit for each accepted result.`]
        : []),
    ];
  });

export const firedOnce: Rule = ({ ledger, state }) => {
  const firings = state.firings.toSorted((a, b) => a.scheduledAt.localeCompare(b.scheduledAt));
  const runIds = new Set(firings.map(({ runId }) => runId));
  const ticks = new Set(ledger.filter(({ what }) => what === 'tick').map(({ value }) => value));
  return [
    ...firings.slice(1).flatMap(({ scheduledAt }, index) => {
      const gap = Date.parse(scheduledAt) - Date.parse(firings[index]?.through ?? '');
      return gap === SCHEDULE.everySeconds * 1000
        ? []
        : `The firing at ${scheduledAt} is ${gap} ms after the last.`;
    }),
    ...[...ticks]
      .filter((id) => !runIds.has(id))
      .map((id) => `The scheduled run ${id} belongs to no firing.`),
    ...firings
      .filter(({ status, runId }) => status === 'success' && !ticks.has(runId ?? ''))
      .map(({ number }) => `Firing ${number} succeeded, and its command never ran.`),
    ...repeated(firings.flatMap(({ runId }) => runId ?? [])).map((id) => `Two firings share the run ${id}.`),
  ];
};
