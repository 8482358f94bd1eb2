import type { MessagePart, NewMessage } from '@muster/contracts';

/** A message of a session, with the run that wrote it. */
export type Recorded = NewMessage & { runId: string };
export type Conversation = readonly Recorded[];
export type CallPart = Extract<MessagePart, { type: 'tool-call' }>;
export type ResultPart = Extract<MessagePart, { type: 'tool-result' }>;

/** The `purpose` of each message that is not part of the ordinary exchange. */
export const PURPOSES = {
  compaction: 'compaction',
  refusal: 'refusal',
  tokenLimit: 'token-limit',
  stepLimit: 'step-limit',
  sessionLimit: 'session-limit',
  timeout: 'timeout',
  /** Lists the calls of the last answer that are sure not to have started. */
  held: 'held-calls',
  /** Says why the last message will not do as an answer. */
  objection: 'objection',
  /** Followed by the number of the message that someone sent to the run. */
  mail: 'mail:',
} as const;

export function isPrompt({ role, purpose }: NewMessage): boolean {
  return role === 'user' && purpose === undefined;
}

export function isCompaction({ purpose }: NewMessage): boolean {
  return purpose === PURPOSES.compaction;
}

export function isMail({ purpose }: NewMessage): boolean {
  return purpose?.startsWith(PURPOSES.mail) ?? false;
}

export function lastMailNumber(conversation: Conversation, runId: string): number {
  return Number(ofRun(conversation, runId).findLast(isMail)?.purpose?.slice(PURPOSES.mail.length) ?? 0);
}

/** Each answer is one step. */
export function isAnswer(message: NewMessage): boolean {
  return message.role === 'assistant' && !isCompaction(message);
}

export function textOf({ content }: Pick<NewMessage, 'content'>): string {
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}

export function callsOf({ content }: NewMessage): CallPart[] {
  return content.filter((part) => part.type === 'tool-call');
}

export function resultsOf({ content }: NewMessage): ResultPart[] {
  return content.filter((part) => part.type === 'tool-result');
}

export function ofRun(conversation: Conversation, runId: string): Conversation {
  return conversation.filter((message) => message.runId === runId);
}

export function stepsOf(conversation: Conversation): number {
  return conversation.at(-1)?.step ?? 0;
}

/** The calls of the last answer that have no result yet. */
export function openCalls(conversation: Conversation): CallPart[] {
  const answer = conversation.findLast(isAnswer);
  if (!answer) return [];
  const results = conversation.filter(({ position }) => position > answer.position).flatMap(resultsOf);
  return callsOf(answer).filter((call) => !results.some(({ callId }) => callId === call.callId));
}

/** Tells a call of the last answer from all others of its session. */
export function keyOf(call: CallPart, conversation: Conversation): string {
  return `${stepsOf(conversation)}.${conversation.findLast(isAnswer)?.content.indexOf(call)}`;
}

/** The files that agree with the record. A run that was handed those of the run before needs only its own. */
export function checkpointToRestore(
  conversation: Conversation,
  { runId, hasEarlierFiles }: { runId: string; hasEarlierFiles: boolean },
): string | undefined {
  const messages = hasEarlierFiles ? ofRun(conversation, runId) : conversation;
  return messages.findLast(({ checkpoint }) => checkpoint !== undefined)?.checkpoint;
}

/** The last thing that the model said in words. */
export function lastWords(conversation: Conversation): string {
  const texts = conversation.filter(isAnswer).map((answer) => textOf(answer).trim());
  return texts.findLast((text) => text !== '') ?? '';
}
