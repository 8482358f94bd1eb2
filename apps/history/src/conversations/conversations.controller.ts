import {
  operations,
  type Empty,
  type Message,
  type MessagePreview,
  MusterError,
  type OutputOf,
  type Page,
  type Input,
  type RunnerInput,
  runnerProtocol,
  type ToolCall,
  type ToolCallPreview,
} from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { ConversationsService } from './conversations.service';
import { MessagesRepository } from './messages.repository';
import { ToolCallsRepository } from './tool-calls.repository';

@Controller()
export class ConversationsController {
  constructor(
    private readonly conversations: ConversationsService,
    private readonly messages: MessagesRepository,
    private readonly toolCalls: ToolCallsRepository,
  ) {}

  @Handles(runnerProtocol.readConversation)
  read(input: RunnerInput<'readConversation'>): Promise<OutputOf<typeof runnerProtocol.readConversation>> {
    return this.conversations.read(input);
  }

  @Handles(runnerProtocol.appendMessages)
  async append(input: RunnerInput<'appendMessages'>): Promise<Empty> {
    await this.conversations.append(input);
    return {};
  }

  @Handles(operations.listMessages)
  listMessages(input: Input<'listMessages'>): Promise<Page<MessagePreview>> {
    return this.messages.list(input);
  }

  @Handles(operations.getMessage)
  async getMessage(input: Input<'getMessage'>): Promise<Message> {
    const message = await this.messages.find(input);
    if (!message) throw new MusterError('not_found', `Run ${input.runId} has no message ${input.messageId}.`);
    return message;
  }

  @Handles(operations.listToolCalls)
  listToolCalls(input: Input<'listToolCalls'>): Promise<Page<ToolCallPreview>> {
    return this.toolCalls.list(input);
  }

  @Handles(operations.getToolCall)
  async getToolCall(input: Input<'getToolCall'>): Promise<ToolCall> {
    const call = await this.toolCalls.find(input);
    if (!call) throw new MusterError('not_found', `Run ${input.runId} has no tool call ${input.callId}.`);
    return call;
  }
}
