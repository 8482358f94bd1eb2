import { type Failure, fenced, type Stage } from '@muster/contracts';
import { ancestorsSection, type DependencyResult } from './ancestors';
import type { Feedback } from './progress';

export function failureText({ message, output }: Failure): string {
  return output ? `${message}\n${output}` : message;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function adviceSection({ advice }: Feedback): string[] {
  return advice ? ['## Advice for this attempt', advice] : [];
}

function feedbackSection(feedback: Feedback, hasRepository: boolean): string[] {
  const { stage, failure, commit, keepsWork } = feedback;
  const headings: Partial<Record<Stage, string>> = {
    merge: '## Your earlier work did not fit with what others have merged since',
    review: '## The last attempt was sent back',
  };
  const saved = commit ? ` They were saved as commit ${commit}; try \`git show ${commit}\`.` : '';
  const standing =
    hasRepository && !keepsWork
      ? `You start again from the newest merged work, without the changes of that attempt.${saved}`
      : 'Whatever that attempt changed is still in the working folder.';
  return [
    headings[stage] ?? '## The last attempt failed',
    fenced(failureText(failure)),
    standing,
    ...adviceSection(feedback),
  ];
}

/** For an agent that goes on in its own conversation. */
export function resumePrompt(feedback: Feedback): string {
  return [
    `You were stopped: ${feedback.failure.message}`,
    'Go on from there, and finish the task.',
    ...adviceSection(feedback),
  ].join('\n\n');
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

export interface Statement {
  prompt: string | undefined;
  brief?: TaskBrief;
  checks: string[];
  acceptance?: string[];
  /** What its discussion decided. */
  agreed?: string;
  revisions?: string[];
}

export function statementSections(
  { prompt, brief, checks, acceptance = [], agreed, revisions = [] }: Statement,
  context: string[] = [],
): string[] {
  return [
    prompt ?? 'Carry out this task. When it is done, end your turn with a summary of what you did.',
    ...(brief ? briefSection(brief) : []),
    ...context,
    ...(agreed ? ['## The approach that the team has agreed on', fenced(agreed)] : []),
    ...(revisions.length > 0
      ? [
          '## Changes that a person has asked for since, the latest last',
          ...revisions.map((text) => fenced(text)),
        ]
      : []),
    ...(checks.length > 0
      ? ['## The work is accepted when each of these commands exits 0', fenced(checks.join('\n'))]
      : []),
    ...(acceptance.length > 0 ? ['## A reviewer will hold it to these criteria', bullets(acceptance)] : []),
  ];
}

interface PromptParts extends Statement {
  dependencies: DependencyResult[];
  feedback: Feedback | null;
  hasRepository: boolean;
}

/** The task's own prompt, followed by what the agent should know besides. */
export function composePrompt({ dependencies, feedback, hasRepository, ...statement }: PromptParts): string {
  return [
    ...statementSections(statement, ancestorsSection(dependencies)),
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
