import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
} from '@ai-sdk/provider';
import type { MessagePart } from '@muster/contracts';
import { randomUUID } from 'node:crypto';

/** Several times what any model writes in one answer. It stops a server that never ends. */
const MAX_ANSWER_LENGTH = 4 * 1024 * 1024;

type Prose = Extract<MessagePart, { type: 'text' | 'reasoning' }>;
export type OnText = (type: 'message' | 'thought', piece: string) => void;

interface StreamedAnswer {
  content: MessagePart[];
  finish: LanguageModelV3FinishReason['unified'];
  counts: LanguageModelV3Usage;
}

/** Gathers a stream into one answer. Throws unless the provider says that the answer is whole. */
export async function readAnswer(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  onText: OnText,
  onSignOfLife: () => void,
): Promise<StreamedAnswer> {
  const content: MessagePart[] = [];
  const open = new Map<string, Prose>();
  const callIds = new Set(['']);
  let length = 0;

  for await (const part of stream) {
    onSignOfLife();
    if ('delta' in part) length += part.delta.length;
    if (length > MAX_ANSWER_LENGTH) throw new Error(`it went on past ${MAX_ANSWER_LENGTH} characters`);

    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${part.id}`;
        const prose: Prose = open.get(key) ?? { type, text: '' };
        if (!open.has(key)) content.push(prose);
        open.set(key, prose);
        if (part.providerMetadata) prose.providerData = part.providerMetadata;
        if ('delta' in part) {
          prose.text += part.delta;
          onText(type === 'text' ? 'message' : 'thought', part.delta);
        }
        if (part.type.endsWith('-end')) open.delete(key);
        break;
      }
      case 'tool-call': {
        // Some servers give all the calls of an answer the same id, or none.
        const callId = callIds.has(part.toolCallId) ? randomUUID() : part.toolCallId;
        callIds.add(callId);
        const { toolName, input, providerMetadata: providerData } = part;
        content.push({ type: 'tool-call', callId, toolName, input, ...(providerData && { providerData }) });
        break;
      }
      case 'error':
        throw part.error;
      case 'finish': {
        const { unified, raw } = part.finishReason;
        if (unified === 'error' || (unified === 'other' && !raw))
          throw new Error(`it ended with ${raw ?? 'no finish reason'}`);
        return { content, finish: unified, counts: part.usage };
      }
      default:
        break;
    }
  }
  throw new Error('it ended with no finish reason');
}
