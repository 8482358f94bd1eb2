import { z } from 'zod';
import { commandsSchema, oneOrMany, pathSchema, textSchema } from './common';

export const repositoryUrlSchema = pathSchema
  .refine((url) => !url.startsWith('-'), 'Must not begin with "-". Write a path as "./-name".')
  .refine((url) => !/^[\w+.-]+::/.test(url), 'Remote helpers such as "ext::" are not allowed.')
  .refine(
    (url) => !/^[a-z][\w+.-]*:\/\/[^/@]*:[^/@]*@/i.test(url),
    'Must not hold a password. Store it with "muster credentials add", and leave it out of the URL.',
  );

/** Whether git would read this as a path on the same machine. */
export function isLocalRepository(url: string): boolean {
  return url.startsWith('file://') || !/^[^/]+:/.test(url);
}

// The rules of git-check-ref-format, and no leading dash.
// eslint-disable-next-line no-control-regex
const FORBIDDEN_IN_REF = /^[-/]|[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$|^@$/;

export const refNameSchema = textSchema(200).refine(
  (name) => !FORBIDDEN_IN_REF.test(name),
  'Must be a valid git branch name that does not begin with "-".',
);
export const branchNameSchema = refNameSchema.refine(
  (name) => name !== 'HEAD',
  'A branch cannot be named HEAD.',
);
export const objectIdSchema = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);

export const copyPatternsSchema = oneOrMany(
  pathSchema.refine(
    (pattern) => !pattern.startsWith('/') && !pattern.split('/').includes('..'),
    'Must be a path inside the repository.',
  ),
  100,
);

export const CLONE_STATUSES = ['pending', 'cloning', 'ready', 'error'] as const;
export type CloneStatus = (typeof CLONE_STATUSES)[number];

/** Where a run that belongs to a plan with a repository does its work. */
export const workspaceSchema = z.object({
  /** Names the attempt. A runner keeps its worktree under this key from one stage to the next. */
  key: z.string(),
  url: repositoryUrlSchema,
  /** The plan's branch, without `refs/heads/`. */
  branch: branchNameSchema,
  /** Commands that prepare a new worktree. */
  setup: commandsSchema,
  /** Untracked files to copy into a new worktree. They are never committed. */
  copy: copyPatternsSchema,
  /** Work is saved in the repository as `<refPrefix>/<name>`. */
  refPrefix: z.string(),
  /** The message for the commit that holds the task's changes. */
  commitMessage: z.string(),
  /** A saved commit that the worktree starts from, in place of the branch's tip: for a sub-agent or a resumed run. */
  startFrom: objectIdSchema.optional(),
  /** `startFrom` is unfinished work to go on with, and the run's commit takes its place. */
  amends: z.boolean().optional(),
  /** The branch is never made: the worktree starts from `base` as it is now, or from the repository's HEAD. */
  offBranch: z.object({ base: refNameSchema.optional() }).optional(),
  /** No stage follows, so the worktree goes as soon as the work is saved. */
  isLastStage: z.boolean().optional(),
});
export type Workspace = z.infer<typeof workspaceSchema>;

/** The refs under which the unmerged work of a plan, or of one of its tasks, is saved. */
export function savedWorkPrefix(planId: string, taskId?: string): string {
  return ['refs/muster', planId, ...(taskId ? [taskId] : [])].join('/');
}

/** A worktree of the repository's base, for one run outside any plan. Its work is saved, and no branch is made. */
export function workspaceOffBase(
  runId: string,
  { url, defaultRef }: { url: string; defaultRef?: string },
  commitMessage: string,
  savedAs: string = runId,
): Workspace {
  return {
    key: runId,
    url,
    branch: `muster/${runId}`,
    offBranch: { base: defaultRef },
    setup: [],
    copy: [],
    refPrefix: savedWorkPrefix(savedAs, savedAs),
    commitMessage,
    isLastStage: true,
  };
}

/** A checked commit that may be pushed to the plan's branch, provided that the branch is still at `onto`. */
export const landingSchema = z.object({ commit: objectIdSchema, onto: objectIdSchema });
export type Landing = z.infer<typeof landingSchema>;
