import { type Failure, fenced, LIMITS, tailOf } from '@muster/contracts';
import type { Feedback } from './progress';

export const MAX_DEPENDENCIES_TOLD = 100;

export interface DependencyResult {
  key: string;
  title: string;
  summary: string;
  files: string[];
}

const MAX_FILES_TOLD = 20;

export function failureText({ message, output }: Failure): string {
  return output ? `${message}\n${output}` : message;
}

function dependenciesSection(dependencies: DependencyResult[]): string[] {
  if (dependencies.length === 0) return [];
  const told = dependencies.slice(0, MAX_DEPENDENCIES_TOLD);
  const share = Math.floor(LIMITS.dependencyContext / told.length);
  return [
    '## Results of the tasks that this one depends on',
    ...told.map(({ key, title, summary, files }) => {
      const more = files.length > MAX_FILES_TOLD ? ', …' : '';
      const changed =
        files.length > 0 ? `Files changed: ${files.slice(0, MAX_FILES_TOLD).join(', ')}${more}` : '';
      const report = tailOf(
        [summary, changed].filter(Boolean).join('\n') || 'Completed, with no output.',
        share,
      );
      return `### ${title === key ? key : `${key}: ${title}`}\n${fenced(report)}`;
    }),
    ...(dependencies.length > told.length ? ['Further dependencies are completed too, and not shown.'] : []),
  ];
}

function feedbackSection({ stage, failure, commit }: Feedback, hasRepository: boolean): string[] {
  const isSentBack = stage === 'merge';
  const standing = hasRepository
    ? 'You start again from the newest merged work, without the changes of that attempt.'
    : 'Whatever that attempt changed is still in the working folder.';
  return [
    isSentBack
      ? '## Your earlier work did not fit with what others have merged since'
      : '## The last attempt failed',
    fenced(failureText(failure)),
    commit ? `${standing} They were saved as commit ${commit}; try \`git show ${commit}\`.` : standing,
  ];
}

/** What is said of a task that was added by itself, and not in a plan file. */
export interface Brief {
  description?: string;
  relevantFiles?: string[];
  additionalContext?: string;
}

function briefSection({
  id,
  title,
  description,
  relevantFiles = [],
  additionalContext,
}: TaskBrief): string[] {
  return [
    `## Task ${id}: ${title}`,
    ...(description ? [description] : []),
    ...(relevantFiles.length > 0 ? ['## Relevant files', fenced(relevantFiles.join('\n'))] : []),
    ...(additionalContext ? ['## Context', additionalContext] : []),
  ];
}

type TaskBrief = Brief & { id: string; title: string };

export interface PromptParts {
  prompt: string | undefined;
  brief?: TaskBrief;
  checks: string[];
  dependencies: DependencyResult[];
  feedback: Feedback | null;
  hasRepository: boolean;
}

/** The task's own prompt, followed by what the agent should know besides. */
export function composePrompt({
  prompt,
  brief,
  checks,
  dependencies,
  feedback,
  hasRepository,
}: PromptParts): string {
  return [
    prompt ?? 'Carry out this task. When it is done, end your turn with a summary of what you did.',
    ...(brief ? briefSection(brief) : []),
    ...dependenciesSection(dependencies),
    ...(checks.length > 0
      ? ['## The work is accepted when each of these commands exits 0', fenced(checks.join('\n'))]
      : []),
    ...(feedback ? feedbackSection(feedback, hasRepository) : []),
  ].join('\n\n');
}

export function repairPrompt(checks: string[], failure: Failure): string {
  return [
    "The work of several tasks has been put together, and the plan's checks fail on it. Find the cause and fix it. " +
      'Do not weaken, skip or delete a check to make it pass.',
    '## The checks',
    fenced(checks.join('\n')),
    '## The failure',
    fenced(failureText(failure)),
  ].join('\n\n');
}
