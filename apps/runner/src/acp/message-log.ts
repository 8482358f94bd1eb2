import { PURPOSES } from '@muster/agent';
import type { RunContext } from '@muster/client/runner';
import { type EntryContent, messageOf, storableText } from '@muster/contracts';
import { once } from 'node:events';
import { awaitStored } from './await-stored';
import { type EarlierLease, followLease } from './earlier-lease';
import { type DraftMessage, MessageBuilder } from './message-builder';

const MOST_UNSENT = 32 * 1024 * 1024;
const MESSAGES_PER_REQUEST = 20;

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
  private readonly reading: Promise<void>;
  private earlier: EarlierLease | undefined;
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
    this.sending = this.reading = this.findEnd().catch((error: unknown) => this.giveUp(error));
  }

  /** In the whole session. */
  get steps(): number {
    return this.earlierSteps + this.builder.steps;
  }

  observe(entry: EntryContent): void {
    this.builder.observe(entry);
  }

  /** With the agent's id of the conversation and the number of the last mail in it, for a later lease to go on from. */
  addPrompt({ text, mailNumber }: { text: string; mailNumber?: number }, sessionId: string): void {
    const purpose = mailNumber === undefined ? undefined : `${PURPOSES.mail}${mailNumber}`;
    this.builder.finish();
    this.builder.add({
      role: 'user',
      purpose,
      content: [{ type: 'text', text, providerData: { sessionId } }],
    });
  }

  /** Saves the working files, where they can be saved, so that a later lease can go on with this conversation. */
  async saveFiles(): Promise<void> {
    const checkpoint = await this.context.checkpoints?.save();
    const content = [{ type: 'text' as const, text: 'The working files were saved.' }];
    if (checkpoint) this.builder.add({ role: 'system', purpose: 'checkpoint', content, checkpoint });
  }

  /** What an earlier lease left to go on with, if the working files can be made to agree with it. This does that. */
  async restoreEarlierLease(): Promise<EarlierLease | undefined> {
    const { assignment, checkpoints, signal } = this.context;
    if (assignment.fence === 1 || signal.aborted) return undefined;
    await Promise.race([this.reading, once(signal, 'abort')]);
    const { earlier } = this;
    if (!checkpoints) return earlier;
    if (!earlier?.checkpoint) return undefined;
    await checkpoints.restore(earlier.checkpoint);
    return earlier;
  }

  async close(): Promise<void> {
    const { context } = this;
    this.builder.finish();
    await awaitStored(context, 'History has yet to store its messages.', this.sending);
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
      for (const message of page.messages)
        this.earlier = followLease(this.earlier, message, this.context.assignment.runId);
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
