import { headOf, LIMITS } from '@muster/contracts';

/** How a child session's turn ended. */
export interface Callback {
  childId: string;
  hasFailed: boolean;
  /** Its result, or its error. */
  text: string;
}

export const CALLBACK_TEXT_LENGTH = 50_000;
export const CALLBACKS_PER_PROMPT = 500;
/** For a child's heading, with the longest id. */
const FRAME_LENGTH = 200;
const CARRY_ON = 'Go on with your work, and take this into account.';

/** What a parent session is resumed with. */
export function callbackPrompt(callbacks: Callback[]): string {
  const [only] = callbacks;
  if (only && callbacks.length === 1) {
    const [ending, heading] = only.hasFailed ? ['failed', 'Error'] : ['completed', 'Child Result'];
    return `Your child session ${only.childId} has ${ending}.\n\n## ${heading}\n\n${only.text}\n\n${CARRY_ON}`;
  }
  const share = Math.floor(LIMITS.prompt / callbacks.length) - FRAME_LENGTH;
  const blocks = callbacks.map(
    ({ childId, hasFailed, text }) =>
      `### Child: ${childId} (${hasFailed ? 'FAILED' : 'completed'})\n\n${headOf(text, share)}`,
  );
  return `${callbacks.length} of your child sessions have ended.\n\n${blocks.join('\n\n---\n\n')}\n\n${CARRY_ON}`;
}
