import type { RunContext } from '@muster/client/runner';
import { LIMITS, storableText, tailOf } from '@muster/contracts';
import type { Readable } from 'node:stream';
import type { ShellResult } from './process-host';

/** More than a summary, so that a whole one is left once trailing newlines are trimmed. */
const KEPT_LENGTH = 2 * LIMITS.summary;

function summarize(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return tailOf(storableText(text.slice(0, end)), LIMITS.summary);
}

/** Copies a command's output to the transcript, and keeps its tails. */
export class ShellOutput {
  private stdout = '';
  private both = '';
  private holdsBack = true;
  private readonly streams: Readable[] = [];

  constructor(private readonly context: RunContext) {}

  read(type: 'stdout' | 'stderr', stream: Readable): void {
    this.streams.push(stream);
    const resume = (): void => void stream.resume();
    // The decoder joins characters that are split across chunks, and replaces invalid bytes.
    stream.setEncoding('utf8').on('data', (text: string) => {
      if (type === 'stdout') this.stdout = (this.stdout + text).slice(-KEPT_LENGTH);
      this.both = (this.both + text).slice(-KEPT_LENGTH);
      if (this.holdsBack) stream.pause();
      this.context.write({ type, text }).then(resume, resume);
    });
  }

  /** Once the command has exited, what is left in its pipes is read even though the spool is full. */
  drain(): void {
    this.holdsBack = false;
    for (const stream of this.streams) stream.resume();
  }

  get tails(): Pick<ShellResult, 'stdoutTail' | 'outputTail'> {
    return { stdoutTail: summarize(this.stdout), outputTail: summarize(this.both) };
  }
}
