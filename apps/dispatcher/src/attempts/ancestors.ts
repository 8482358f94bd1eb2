import { fenced, headOf, LIMITS, tailOf } from '@muster/contracts';

export const MAX_ANCESTORS_TOLD = 100;
export const MAX_ANCESTOR_DEPTH = 10;
const MAX_FILES_TOLD = 20;
/** For each ancestor that is no direct dependency. Together they get a quarter of the room at most. */
const DISTANT_SHARE = 1500;

export interface DependencyResult {
  key: string;
  title: string;
  summary: string;
  files: string[];
  /** What its discussion decided. */
  agreed?: string | null;
  /** It is reached only through other tasks. */
  isDistant?: boolean;
}

function report({ key, title, summary, files, agreed }: DependencyResult, share: number): string {
  const more = files.length > MAX_FILES_TOLD ? ', …' : '';
  const facts = [
    agreed && `Decided: ${agreed}`,
    files.length > 0 && `Files changed: ${files.slice(0, MAX_FILES_TOLD).join(', ')}${more}`,
  ].flatMap((fact) => (fact ? headOf(fact, Math.floor(share / 3)) : []));
  const said = tailOf(summary, share - facts.join('\n').length);
  const text = [said, ...facts].filter(Boolean).join('\n') || 'Completed, with no output.';
  return `### ${title === key ? key : `${key}: ${headOf(title, 100)}`}\n${fenced(text)}`;
}

/** What a task is told of those before it, within `LIMITS.dependencyContext`. They come nearest first. */
export function ancestorsSection(ancestors: DependencyResult[]): string[] {
  if (ancestors.length === 0) return [];
  const told = ancestors.slice(0, MAX_ANCESTORS_TOLD);
  const near = told.filter(({ isDistant }) => !isDistant);
  const distant = told.filter(({ isDistant }) => isDistant);
  const distantShare = Math.min(DISTANT_SHARE, Math.floor(LIMITS.dependencyContext / 4 / distant.length));
  const share = Math.floor((LIMITS.dependencyContext - distantShare * distant.length) / near.length);
  return [
    ...(near.length > 0 ? ['## Results of the tasks that this one depends on'] : []),
    ...near.map((ancestor) => report(ancestor, share)),
    ...(distant.length > 0 ? ['## Earlier tasks'] : []),
    ...distant.map((ancestor) => report(ancestor, distantShare)),
    ...(ancestors.length > told.length ? ['Further dependencies are completed too, and not shown.'] : []),
    'The tool get_task gives all of any task by its key, and names the tasks before it.',
  ];
}
