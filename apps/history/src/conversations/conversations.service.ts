import { MusterError, type OutputOf, type RunnerInput, type runnerProtocol } from '@muster/contracts';
import { Database, type Transaction } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { MessagesRepository } from './messages.repository';
import { ToolCallsRepository } from './tool-calls.repository';
import { type Writer, WritersRepository } from './writers.repository';

/** A session has one writer: the latest lease of its latest run that has come to read or write it. */
@Injectable()
export class ConversationsService {
  constructor(
    private readonly database: Database,
    private readonly writers: WritersRepository,
    private readonly messages: MessagesRepository,
    private readonly toolCalls: ToolCallsRepository,
  ) {}

  read(input: RunnerInput<'readConversation'>): Promise<OutputOf<typeof runnerProtocol.readConversation>> {
    return this.asWriter(input, (tx) => this.messages.readSession(tx, input.sessionId, input.afterPosition));
  }

  append({ messages, ...owner }: RunnerInput<'appendMessages'>): Promise<void> {
    return this.asWriter(owner, async (tx) => {
      for (const message of messages) {
        const messageId = await this.messages.insert(tx, owner, message);
        if (!messageId) continue;
        const place = { ...owner, messageId, step: message.step };
        for (const part of message.content) {
          if (part.type === 'tool-call') await this.toolCalls.begin(tx, place, part);
          if (part.type === 'tool-result') await this.toolCalls.finish(tx, place, part);
        }
      }
    });
  }

  private asWriter<T>(writer: Writer, work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.transaction(async (tx) => {
      if (await this.writers.takeOver(tx, writer)) return work(tx);
      throw new MusterError(
        'stale_lease',
        `A later lease or run has taken over session ${writer.sessionId}.`,
      );
    });
  }
}
