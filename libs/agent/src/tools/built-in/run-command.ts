import { commandSchema } from '@muster/contracts';
import { z } from 'zod';
import { defineTool } from '../define-tool';
import type { Tool } from '../tool';

const DEFAULT_SECONDS = 600;
const MAX_SECONDS = 86_400;

/** Runs a command in the working folder, and ends all that it started when `signal` is aborted. */
export type RunShell = (
  command: string,
  signal: AbortSignal,
) => Promise<{ exitCode: number | null; signal: string | null; output: string }>;

/** Gives the way to clear the timer. */
export type SetTimer = (milliseconds: number, onElapsed: () => void) => () => void;

export function runCommandTool(runShell: RunShell, setTimer: SetTimer): Tool {
  return defineTool({
    name: 'run_command',
    description:
      'Run a command with /bin/sh in the working folder, and get its output and exit code. Each call is a new shell with no input, so nothing interactive works, and what it leaves in the background is stopped when it exits. Use the file tools to read, search and edit files.',
    isReadOnly: false,
    input: z.object({
      command: commandSchema,
      timeout: z
        .number()
        .min(0.1)
        .max(MAX_SECONDS)
        .optional()
        .describe(`In seconds. Default: ${DEFAULT_SECONDS}.`),
    }),
    examine: ({ command }) => ({ request: { operation: 'run_command', parameters: { command } } }),
    async run({ command, timeout = DEFAULT_SECONDS }, signal) {
      const overdue = new AbortController();
      const clearTimer = setTimer(timeout * 1000, () => overdue.abort());
      const result = await runShell(command, AbortSignal.any([signal, overdue.signal])).finally(clearTimer);
      let ending = result.signal ? `Ended by ${result.signal}.` : `Exit code ${result.exitCode}.`;
      if (overdue.signal.aborted) ending = `Timed out after ${timeout} s, and was stopped.`;
      return {
        text: `${result.output.trimEnd()}\n[${ending}]`.replace(/^\n/, ''),
        isError: result.exitCode !== 0 || overdue.signal.aborted,
      };
    },
  });
}
