import { isInFolder, type NewMessage } from '@muster/contracts';
import type { Intent } from '../tools/tool';
import { type CallPart, callsOf, type Conversation, isAnswer, PURPOSES, textOf } from './conversation';

function callsOfLastAnswer(conversation: Conversation): CallPart[] {
  const answer = conversation.findLast(isAnswer);
  return answer ? callsOf(answer) : [];
}

/** The record that these calls of the last answer, and no others, are sure not to have started. */
export function holdingOf(
  held: readonly CallPart[],
  conversation: Conversation,
): Pick<NewMessage, 'role' | 'purpose' | 'content'> {
  const calls = callsOfLastAnswer(conversation);
  const numbers = held.map((call) => calls.indexOf(call) + 1).join(', ');
  const text = `Calls of this step that are held back: ${numbers || 'none'}.`;
  return { role: 'system', purpose: PURPOSES.held, content: [{ type: 'text', text }] };
}

export function heldCalls(conversation: Conversation): CallPart[] {
  const last = conversation.findLast((message) => isAnswer(message) || message.purpose === PURPOSES.held);
  if (!last || isAnswer(last)) return [];
  const numbers = textOf(last).match(/\d+/g)?.map(Number) ?? [];
  return callsOfLastAnswer(conversation).filter((_, index) => numbers.includes(index + 1));
}

/** A change to a file comes before the step's later commands, and before its later calls on the same path. */
export function mustFollow(later: Intent, earlier: Intent): boolean {
  if (!earlier.request || earlier.path === undefined) return false;
  if (later.path === undefined) return later.request !== undefined;
  return isInFolder(later.path, earlier.path) || isInFolder(earlier.path, later.path);
}
