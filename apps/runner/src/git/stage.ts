import type { RunContext } from '@muster/client/runner';
import { type Failure, type FailureReason, headOf, LIMITS, type Workspace } from '@muster/contracts';
import { type SavedKind, savedRef } from '@muster/git';
import type { ProcessHost } from '../processes';
import type { Clone } from './clone';
import type { Worktree } from './worktree';
import type { Worktrees } from './worktrees';

/** What every run with a workspace has at hand. */
export interface Stage {
  context: RunContext;
  workspace: Workspace;
  clone: Clone;
  worktrees: Worktrees;
  processes: ProcessHost;
}

export function failureOf(reason: FailureReason, message: string, output?: string): Failure {
  return {
    reason,
    message: headOf(message, LIMITS.summary),
    output: output && headOf(output, LIMITS.summary),
  };
}

/** Ends a stage with a failure of the given kind. */
export class StageFailure extends Error {
  readonly failure: Failure;

  constructor(reason: FailureReason, message: string, output?: string) {
    super(message);
    this.failure = failureOf(reason, message, output);
  }
}

export function contextIn({ context }: Stage, worktree: Worktree): RunContext {
  return { ...context, directory: worktree.path };
}

export function note({ context }: Stage, text: string): Promise<void> {
  return context.write({ type: 'note', text });
}

export function refOf({ context, workspace }: Stage, kind: SavedKind = 'work'): string {
  const { labels, fence } = context.assignment;
  return savedRef(workspace.refPrefix, { attempt: labels?.attempt ?? 1, fence, kind });
}

/** Stops waiting when the run is stopped. For work that other runs share, and that therefore goes on. */
export function unlessStopped<T>({ signal }: RunContext, shared: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(new Error('The run was stopped.'));
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void shared.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

export function fetchTip({ context, clone, workspace }: Stage): Promise<string> {
  return unlessStopped(context, clone.fetchTip(workspace.branch));
}

export function listSome(names: readonly string[]): string {
  const shown = 20;
  return names.slice(0, shown).join(', ') + (names.length > shown ? ` and ${names.length - shown} more` : '');
}
