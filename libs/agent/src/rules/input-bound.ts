import { type Conversation, PURPOSES } from './conversation';

/** Providers add some hundreds of tokens of their own, to introduce the tools and to frame the messages. */
const FRAMING_TOKENS = 600;
/** English JSON has three to four. */
const BYTES_PER_TOKEN_OF_TOOLS = 3;

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The most that a request can count as, when no provider has counted any of it. A token is never less than a byte. */
export function mostTokensIn(prompt: unknown, tools: readonly unknown[]): number {
  return bytesOf(prompt) + Math.ceil(bytesOf(tools) / BYTES_PER_TOKEN_OF_TOOLS) + FRAMING_TOKENS;
}

/** What the provider counted up to its last answer, and a token for each byte since. Undefined without such a count. */
export function mostTokensAfter(conversation: Conversation): number | undefined {
  const at = conversation.findLastIndex(({ role }) => role === 'assistant');
  const last = conversation[at];
  const counted = last?.purpose === PURPOSES.compaction ? undefined : last?.usage?.totalTokens;
  const since = conversation.slice(at + 1).map(({ content }) => content);
  return counted ? counted + bytesOf(since) + FRAMING_TOKENS : undefined;
}
