import type { Executor, RunContext } from '@muster/client/runner';
import type {
  Assignment,
  Landing,
  LentCredential,
  Outcome,
  RunResult,
  Work,
  Workspace,
} from '@muster/contracts';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGitWorkspaces, type GitWorkspaces } from '..';
import { createShellExecutor } from '../../executors/shell-executors';
import { createProcessHost } from '../../processes';
import { createTestRun, type TestRun } from '../../testing/test-run';

export const BRANCH = 'muster/plan';

const IDENTITY = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@localhost',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@localhost',
};

interface RunOptions extends Partial<Omit<Assignment, 'workspace'>> {
  workspace?: Partial<Workspace>;
  runner?: string;
  inner?: Executor;
}

export type StartedRun = TestRun & { outcome: Promise<Outcome> };

export async function resultOf({ outcome }: StartedRun): Promise<Required<RunResult>> {
  const ended = await outcome;
  if (ended.status !== 'completed') throw new Error(`The run did not complete: ${JSON.stringify(ended)}`);
  return ended.result as Required<RunResult>;
}

/** A real repository, runners that work on it, and what the coordinator would remember for them. */
export class TestRepository {
  readonly path: string;
  readonly cloneReports: string[] = [];
  readonly landings: (Landing | null)[] = [];
  readonly warnings: string[] = [];
  /** For every run. */
  workspace: Partial<Workspace> = {};
  /** Added to the environment of runners that have not yet started. */
  runnerEnv: Record<string, string> = {};
  /** Answers `borrowCredential`. */
  credential: LentCredential | null = null;
  /** Answers `recordLanding`. */
  onLanding: () => boolean = () => true;
  private readonly passed = new Set<string>();
  private readonly runners = new Map<string, GitWorkspaces>();

  constructor(private readonly sandbox: { root: string; env: Record<string, string> }) {
    this.path = join(sandbox.root, 'my répo ✓');
    mkdirSync(this.path);
    this.sh('git init -q -b trunk');
  }

  /** Runs a script in the user's checkout. */
  sh(script: string): string {
    const env = { ...this.sandbox.env, ...IDENTITY };
    return execFileSync('/bin/sh', ['-ec', script], { cwd: this.path, env, stdio: 'pipe' }).toString().trim();
  }

  commit(script: string): string {
    return this.sh(`${script}; git add -A; git commit -qm change; git rev-parse HEAD`);
  }

  /** Makes it a remote: a script stands for ssh, and runs git's command on this machine. */
  reachOverSsh(): void {
    const ssh = join(this.sandbox.root, 'ssh');
    writeFileSync(ssh, '#!/bin/sh\nexec sh -c "git ${2#git-}"\n', { mode: 0o755 });
    this.runnerEnv = { GIT_SSH: ssh, GIT_SSH_VARIANT: 'simple' };
    this.workspace = { url: `host:${this.path}` };
  }

  hook(name: string, script: string): void {
    writeFileSync(join(this.path, '.git', 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  savedRefs(): string[] {
    return this.sh('git for-each-ref --format="%(refname)" refs/muster').split('\n').filter(Boolean);
  }

  filesIn(revision: string): string[] {
    return this.sh(`git ls-tree -rz --name-only ${revision}`).split('\0').filter(Boolean);
  }

  stateOf(folder: 'worktrees' | 'clones', runner = 'one'): string[] {
    return readdirSync(join(this.sandbox.root, `runner ${runner}`, folder));
  }

  runner(name = 'one'): GitWorkspaces {
    const runner =
      this.runners.get(name) ??
      createGitWorkspaces({
        processes: createProcessHost({ env: this.sandbox.env }),
        stateFolder: join(this.sandbox.root, `runner ${name}`),
        env: { ...this.sandbox.env, ...this.runnerEnv },
        log: { warn: (_details, message) => this.warnings.push(message) },
      });
    this.runners.set(name, runner);
    return runner;
  }

  /** Starts a runner on the state of one that never got to clean up. */
  restart(name = 'one'): GitWorkspaces {
    this.runners.delete(name);
    return this.runner(name);
  }

  start(task: string, work: Work, { workspace, runner, inner, ...assignment }: RunOptions = {}): StartedRun {
    const run = createTestRun(
      this.sandbox.root,
      {
        work,
        labels: { planId: randomUUID(), taskId: task, taskKey: task, attempt: 1 },
        workspace: {
          key: task,
          url: this.path,
          branch: BRANCH,
          setup: [],
          copy: [],
          refPrefix: `refs/muster/plan/${task}`,
          commitMessage: `Do ${task}\n\nMuster-Task: ${task}`,
          ...this.workspace,
          ...workspace,
        },
        ...assignment,
      },
      (async (operation, input) => this.answer(operation, input)) as RunContext['ask'],
    );
    const executor = inner ?? createShellExecutor(createProcessHost({ env: this.sandbox.env }));
    return { ...run, outcome: this.runner(runner).execute(run.context, executor) };
  }

  async branch(options?: RunOptions & { base?: string }): Promise<string> {
    return (await resultOf(this.start('branch', { kind: 'branch', base: options?.base }, options))).commit;
  }

  execute(task: string, command: string, options?: RunOptions): Promise<Required<RunResult>> {
    return resultOf(this.start(task, { kind: 'command', command }, options));
  }

  merge(task: string, commit: string, commands: string[] = [], options?: RunOptions): StartedRun {
    return this.start(task, { kind: 'merge', commit, commands }, options);
  }

  verify(task: string, commit: string | undefined, commands: string[], options?: RunOptions): StartedRun {
    return this.start(task, { kind: 'verify', commit, commands }, options);
  }

  async close(): Promise<void> {
    await Promise.all([...this.runners.values()].map((runner) => runner.close()));
  }

  private answer(operation: string, input: object): object {
    const { status, landing } = input as { status: string; landing: Landing | null };
    if (operation === 'borrowCredential') return { credential: this.credential };
    if (operation === 'reportClone') this.cloneReports.push(status);
    if (operation === 'recordPassedCheck') this.passed.add(JSON.stringify(input));
    if (operation !== 'recordLanding') return { passed: this.passed.has(JSON.stringify(input)) };
    this.landings.push(landing);
    return { recorded: landing === null || this.onLanding() };
  }
}
