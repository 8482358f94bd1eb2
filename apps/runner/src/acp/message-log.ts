import type { RunContext } from '@muster/client/runner';
import { type EntryContent, messageOf, storableText } from '@muster/contracts';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type DraftMessage, MessageBuilder } from './message-builder';

const MOST_UNSENT = 32 * 1024 * 1024;
const MESSAGES_PER_REQUEST = 20;
/** How long history may take at the end of a turn before the run shows that it waits, or, if stopped, ends without. */
const PATIENCE_MS = 3000;

interface Writer {
  sessionId: string;
  runNumber: number;
}

/** Stores a coding agent's conversation in history, in the background, so that an outage never holds the agent up. */
export class MessageLog {
  private readonly builder: MessageBuilder;
  private readonly unsent: { message: DraftMessage; size: number }[] = [];
  private unsentSize = 0;
  private sending: Promise<void>;
  private position = 0;
  private earlierSteps = 0;
  private isBroken = false;
  private fault: string | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly writer: Writer,
  ) {
    this.builder = new MessageBuilder(
      (message) => this.enqueue(message),
      (text) => storableText(context.mask(text)),
    );
    this.sending = this.findEnd().catch((error: unknown) => this.giveUp(error));
  }

  /** In the whole session. */
  get steps(): number {
    return this.earlierSteps + this.builder.steps;
  }

  observe(entry: EntryContent): void {
    this.builder.observe(entry);
  }

  async close(): Promise<void> {
    const { context } = this;
    this.builder.finish();
    const isSent = await Promise.race([
      this.sending.then(() => true),
      sleep(PATIENCE_MS, false, { ref: false }),
    ]);
    if (!isSent && !context.signal.aborted) {
      await context.waitFor('History has yet to store its messages.', () =>
        Promise.race([this.sending, once(context.signal, 'abort')]),
      );
    }
    if (this.fault)
      await context.write({ type: 'note', text: `Some messages are in this transcript only. ${this.fault}` });
  }

  private async findEnd(): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.context.ask('readConversation', {
        ...this.writer,
        afterPosition: this.position,
      });
      this.position = page.messages.at(-1)?.position ?? this.position;
      this.earlierSteps = Math.max(this.earlierSteps, ...page.messages.map(({ step }) => step));
      hasMore = page.hasMore && page.messages.length > 0;
    }
  }

  private enqueue(message: DraftMessage): void {
    if (this.isBroken) return;
    const size = JSON.stringify(message).length;
    if (this.unsentSize + size > MOST_UNSENT) {
      this.fault ??= 'History fell too far behind.';
      return;
    }
    this.unsent.push({ message, size });
    this.unsentSize += size;
    this.sending = this.sending.then(() => this.sendSome()).catch((error: unknown) => this.giveUp(error));
  }

  private async sendSome(): Promise<void> {
    const { context, writer } = this;
    const batch = this.unsent.splice(0, MESSAGES_PER_REQUEST);
    if (batch.length === 0) return;
    const messages = batch.map(({ message }) => ({
      ...message,
      position: ++this.position,
      step: this.earlierSteps + message.step,
    }));
    await context.ask('appendMessages', { ...writer, projectId: context.assignment.projectId, messages });
    for (const { size } of batch) this.unsentSize -= size;
    if (messages.some(({ role }) => role === 'assistant')) {
      context.ask('reportSteps', { steps: this.steps }).catch(() => undefined);
    }
  }

  private giveUp(error: unknown): void {
    this.isBroken = true;
    this.unsent.length = 0;
    this.fault = messageOf(error);
  }
}
