import { type Executor, openHomeFolder, type RunContext } from '@muster/client/runner';
import { headOf, messageOf, type Outcome, type RunResult } from '@muster/contracts';
import type { Exit, ProcessHost } from '../processes';

const SHOWN_COMMAND_LENGTH = 500;

export function describeExit({ exitCode, signal }: Exit): string {
  return exitCode === null ? `was ended by ${signal}` : `exited with code ${exitCode}`;
}

/** `subject` names the command in the message of a failure. */
async function runToOutcome(
  processes: ProcessHost,
  context: RunContext,
  { command, subject, reason }: { command: string; subject: string; reason: 'exit_code' | 'check_failed' },
): Promise<Outcome> {
  try {
    const shell = await processes.runShell(context, command);
    const result: RunResult = { summary: shell.stdoutTail, exitCode: shell.exitCode ?? undefined };
    if (shell.exitCode === 0) return { status: 'completed', result };
    const message = `${subject} ${describeExit(shell)}.`;
    return { status: 'failed', failure: { reason, message, output: shell.outputTail }, result };
  } catch (error) {
    const message = `${subject} could not be started in ${context.directory}: ${messageOf(error)}`;
    return { status: 'failed', failure: { reason: 'spawn_failed', message } };
  }
}

/** Runs checks in turn in `context.directory`, and fails at the first that does not exit 0. */
export async function runChecks(
  processes: ProcessHost,
  context: RunContext,
  commands: readonly string[],
): Promise<Outcome> {
  let outcome: Outcome = { status: 'completed', result: { summary: '' } };
  for (const command of commands) {
    if (context.signal.aborted) return { status: 'cancelled' };
    const shown = headOf(command.trim(), SHOWN_COMMAND_LENGTH);
    await context.write({ type: 'note', text: `Checking: ${shown}` });
    const subject = `The check \`${shown}\``;
    outcome = await runToOutcome(processes, context, { command, subject, reason: 'check_failed' });
    if (outcome.status !== 'completed') break;
  }
  return outcome;
}

/** Carries out `command` and `verify` work. */
export function createShellExecutor(processes: ProcessHost): Executor {
  return async (context) => {
    const { work } = context.assignment;
    if (work.kind === 'verify') return runChecks(processes, context, work.commands);
    if (work.kind !== 'command') throw new Error(`A shell cannot carry out ${work.kind} work.`);
    const { command } = work;
    const atHome = { ...context, directory: await openHomeFolder(context) };
    return runToOutcome(processes, atHome, { command, subject: 'The command', reason: 'exit_code' });
  };
}
