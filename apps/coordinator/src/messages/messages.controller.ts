import {
  type ChatMessage,
  type Input,
  type InternalInput,
  internalOperations,
  type Mail,
  type MusterEvent,
  operations,
  type Page,
  type RunnerInput,
  runnerProtocol,
} from '@muster/contracts';
import { Handles, OnEvents, type RequestContext, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { MessagesService } from './messages.service';

@Controller()
export class MessagesController {
  constructor(private readonly messages: MessagesService) {}

  @Handles(operations.sendMessage)
  send(input: Input<'sendMessage'>, request: RequestContext): Promise<ChatMessage> {
    return this.messages.send(input, request);
  }

  @Handles(internalOperations.sendAsAgent)
  sendAsAgent(input: InternalInput<'sendAsAgent'>, request: RequestContext): Promise<ChatMessage> {
    return this.messages.sendAsAgent(input, request);
  }

  @Handles(operations.listChatMessages)
  list(input: Input<'listChatMessages'>): Promise<Page<ChatMessage>> {
    return this.messages.list(input);
  }

  @Handles(runnerProtocol.readMail)
  async readMail(input: RunnerInput<'readMail'>): Promise<{ mail: Mail[] }> {
    return { mail: await this.messages.readMail(input) };
  }

  @OnEvents('task.assigned')
  tellOfAssignments(tx: Transaction, events: MusterEvent<'task.assigned'>[]): Promise<void> {
    return this.messages.tellOfAssignments(tx, events);
  }
}
