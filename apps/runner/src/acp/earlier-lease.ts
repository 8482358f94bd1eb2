import { lastMailNumber } from '@muster/agent';
import type { Message } from '@muster/contracts';

/** How far a run had come when its runner was lost or stopped. */
export interface EarlierLease {
  /** The agent's own id of the conversation. */
  sessionId: string;
  /** The last message to the run that the conversation holds. */
  mailNumber: number;
  hasUsedTools: boolean;
  /** The working files, unless the agent has used a tool since they were saved. */
  checkpoint: string | undefined;
}

/** Takes in a session's messages, oldest first, and gives what they say of this run so far. */
export function followLease(
  earlier: EarlierLease | undefined,
  message: Message,
  runId: string,
): EarlierLease | undefined {
  if (message.runId !== runId) return earlier;
  const [first] = message.content;
  const sessionId = first?.type === 'text' ? first.providerData?.sessionId : undefined;
  const lease =
    typeof sessionId === 'string' && sessionId !== earlier?.sessionId
      ? { sessionId, mailNumber: 0, hasUsedTools: false, checkpoint: undefined }
      : earlier;
  if (!lease) return undefined;
  const hasWorked = first?.type === 'tool-result' && first.status === 'completed';
  return {
    sessionId: lease.sessionId,
    mailNumber: Math.max(lease.mailNumber, lastMailNumber([message], runId)),
    hasUsedTools: lease.hasUsedTools || message.content.some(({ type }) => type === 'tool-call'),
    checkpoint: message.checkpoint ?? (hasWorked ? undefined : lease.checkpoint),
  };
}
