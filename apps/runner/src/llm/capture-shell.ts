import type { RunContext } from '@muster/client/runner';
import type { EntryContent } from '@muster/contracts';
import type { Exit, ProcessHost } from '../processes';

/** Of each end. It is more than a model is shown, so the cut made here is never seen in the middle of a secret. */
const KEPT_LENGTH = 256 * 1024;

/** Runs a command for a tool. Its output is returned, and reaches the transcript as that tool's result. */
export async function captureShell(
  processes: ProcessHost,
  context: RunContext,
  command: string,
): Promise<Exit & { output: string }> {
  let head = '';
  let tail = '';
  let length = 0;
  const write = async ({ text }: EntryContent): Promise<void> => {
    length += text.length;
    if (head.length < KEPT_LENGTH) head += text;
    else tail = (tail + text).slice(-KEPT_LENGTH);
  };
  const { exitCode, signal } = await processes.runShell({ ...context, write }, command);
  const isWhole = length === head.length + tail.length;
  const output = isWhole ? head + tail : `[${length} characters of output in all]\n${head}\n[…]\n${tail}`;
  return { exitCode, signal, output };
}
