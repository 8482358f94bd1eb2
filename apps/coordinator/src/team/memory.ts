import { lineOf, type Run } from '@muster/contracts';

const RUNS_REMEMBERED = 8;
const RUN_LINE = /^- \d{4}-\d\d-\d\d, (completed|failed|paused): /;

/** Adds a line about a run, and drops the oldest such lines. Whatever else has been written there stays. */
export function remember(
  memory: string,
  run: Pick<Run, 'title' | 'status' | 'result' | 'failure' | 'finishedAt'>,
): string {
  const { title, status, result, failure, finishedAt } = run;
  const outcome = lineOf(result?.summary || failure?.message || 'No summary.', 300);
  const lines = [
    ...(memory ? memory.split('\n') : []),
    `- ${finishedAt?.slice(0, 10)}, ${status}: ${lineOf(title, 100)} → ${outcome}`,
  ];
  let excess = lines.filter((line) => RUN_LINE.test(line)).length - RUNS_REMEMBERED;
  return lines.filter((line) => !RUN_LINE.test(line) || excess-- <= 0).join('\n');
}
