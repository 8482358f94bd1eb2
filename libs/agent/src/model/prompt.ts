import type {
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3ToolResultPart,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import type { MessagePart } from '@muster/contracts';
import {
  callsOf,
  type Conversation,
  type Recorded,
  type ResultPart,
  resultsOf,
  textOf,
} from '../rules/conversation';
import { parseInput } from '../rules/tool-input';

type AnswerPart = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'][number];

/** Anthropic caches up to such a mark. The other providers cache without being asked, and ignore it. */
const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** A model can make up a name that its own provider would refuse to be sent back. */
function safeName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
}

function toAnswerParts(part: MessagePart): AnswerPart[] {
  if (part.type === 'tool-result' || (part.type === 'text' && part.text.trim() === '')) return [];
  const providerOptions = part.providerData as SharedV3ProviderOptions | undefined;
  if (part.type !== 'tool-call') return [{ type: part.type, text: part.text, providerOptions }];
  const parsed = parseInput(part.input);
  // Providers refuse malformed arguments even in the past. The call's result quotes them instead.
  const input = 'input' in parsed ? parsed.input : {};
  return [
    { type: 'tool-call', toolCallId: part.callId, toolName: safeName(part.toolName), input, providerOptions },
  ];
}

function toResultPart({ callId, toolName, output, status }: ResultPart): LanguageModelV3ToolResultPart {
  return {
    type: 'tool-result',
    toolCallId: callId,
    toolName: safeName(toolName),
    output: { type: status === 'completed' ? 'text' : 'error-text', value: output || '(no output)' },
  };
}

/** An answer, and then its results in the order of its calls, whichever came first. */
function toStep(answer: Recorded, messages: Conversation): LanguageModelV3Message[] {
  const content = answer.content.flatMap(toAnswerParts);
  if (content.every(({ type }) => type === 'reasoning')) return [];
  const results = messages.filter(({ step }) => step === answer.step).flatMap(resultsOf);
  const ordered = callsOf(answer).flatMap(
    (call) => results.find(({ callId }) => callId === call.callId) ?? [],
  );
  const said: LanguageModelV3Message = { role: 'assistant', content };
  return ordered.length > 0 ? [said, { role: 'tool', content: ordered.map(toResultPart) }] : [said];
}

export function toPrompt(system: string, messages: Conversation): LanguageModelV3Prompt {
  const turns = messages.flatMap((message): LanguageModelV3Message[] => {
    if (message.role === 'assistant') return toStep(message, messages);
    return message.role === 'user'
      ? [{ role: 'user', content: [{ type: 'text', text: textOf(message) }] }]
      : [];
  });
  // The end of the previous request is marked again, for a step with many calls puts it out of the cache's sight.
  const marked = [turns.findLastIndex(({ role }) => role === 'assistant') - 1, turns.length - 1];
  return [
    { role: 'system', content: system, providerOptions: CACHE_MARK },
    ...turns.map((turn, index) => (marked.includes(index) ? { ...turn, providerOptions: CACHE_MARK } : turn)),
  ];
}

/** For a question that is asked once, and so is not worth caching. */
export function toQuestion(system: string, text: string): LanguageModelV3Prompt {
  return [
    { role: 'system', content: system },
    { role: 'user', content: [{ type: 'text', text }] },
  ];
}
