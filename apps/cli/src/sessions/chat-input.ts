import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { canAsk } from '../support/ask';
import { STOP_SIGNALS } from '../support/following';
import { errorColors, say } from '../support/output';
import { type AskLine, askOn, clearLine } from '../team/approvals/ask-line';

/** Lines that come faster than this were pasted, and belong together. */
const PASTE_MS = 25;

/** The user's side of a chat: a terminal, or a pipe with one message on each line. */
export class ChatInput {
  readonly isTerminal = canAsk();
  private readonly reader = createInterface({
    input: process.stdin,
    output: this.isTerminal ? process.stderr : undefined,
    prompt: errorColors.bold('> '),
    crlfDelay: Infinity,
  });
  private readonly changes = new EventEmitter();
  private lines: string[] = [];
  private isClosed = false;
  private turn?: AbortController;

  /** Puts a question in the middle of a turn. Its answer is no message. */
  readonly ask: AskLine | undefined = this.isTerminal
    ? async (question, signal) => (this.isClosed ? undefined : askOn(this.reader, question, signal))
    : undefined;

  constructor() {
    this.reader.on('line', (line) => {
      this.lines.push(line);
      // A long file waits in its pipe, not in memory.
      if (!this.isTerminal) this.reader.pause();
      this.changes.emit('change');
    });
    this.reader.on('close', () => {
      this.isClosed = true;
      this.changes.emit('change');
    });
    this.reader.on('SIGINT', () => this.interrupt());
    for (const signal of STOP_SIGNALS) process.once(signal, this.stop);
    // A closed terminal must not leave a turn spending. It shows as SIGHUP, perhaps twice, and as failed reads.
    process.on('SIGHUP', this.stop);
    this.reader.once('error', this.stop);
    // Closing the reader fails in its turn.
    for (const source of [this.reader, process.stdin]) source.on('error', () => undefined);
  }

  /** Each message, with a signal that tells when the user interrupts its turn. */
  async *turns(): AsyncGenerator<{ text: string; interrupted: AbortSignal }> {
    for (let text; (text = await this.next()) !== undefined;) {
      if (text.trim() === '') continue;
      this.turn = new AbortController();
      yield { text: text.trim(), interrupted: this.turn.signal };
      this.turn = undefined;
    }
    if (this.isTerminal) say('');
  }

  close(): void {
    for (const signal of STOP_SIGNALS) process.off(signal, this.stop);
    process.off('SIGHUP', this.stop);
    this.reader.close();
  }

  private readonly stop = (): void => {
    this.lines = [];
    this.turn?.abort();
    this.reader.close();
  };

  private interrupt(): void {
    this.lines = [];
    if (this.turn) return this.turn.abort();
    const wasEmpty = this.reader.line === '';
    clearLine(this.reader);
    if (wasEmpty) say('\nPress Ctrl-D to leave.');
    this.reader.prompt();
  }

  private async next(): Promise<string | undefined> {
    if (this.isTerminal && !this.isClosed && this.lines.length === 0) this.reader.prompt(true);
    while (!this.isClosed && !(await this.hasMessage())) {
      if (this.isClosed) break;
      this.reader.resume();
      await once(this.changes, 'change');
    }
    if (!this.isTerminal || this.lines.length === 0) return this.lines.shift();
    return this.lines.splice(0).join('\n').replaceAll('\\\n', '\n');
  }

  /** On a terminal, a message goes on after a backslash, and after a paste whose last line has no end yet. */
  private async hasMessage(): Promise<boolean> {
    if (!this.isTerminal) return this.lines.length > 0;
    for (let seen = 0; seen < this.lines.length;) {
      seen = this.lines.length;
      await sleep(PASTE_MS);
    }
    const last = this.lines.at(-1);
    return last !== undefined && !last.endsWith('\\') && this.reader.line === '';
  }
}
