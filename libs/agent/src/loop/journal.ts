import { type MessagePart, type NewMessage, storableText } from '@muster/contracts';
import pLimit from 'p-limit';
import { type Conversation, type Recorded, stepsOf } from '../rules/conversation';
import { toolOutputLimit, trimMiddle } from '../rules/trim';
import type { AgentRun } from './agent-run';

type Draft = Omit<NewMessage, 'position' | 'step' | 'checkpoint'>;

function rewrite(part: MessagePart, edit: (text: string) => string, outputLimit: number): MessagePart {
  if (part.type === 'tool-result' || part.type === 'tool-call') {
    const names = { callId: storableText(part.callId), toolName: edit(part.toolName) };
    return part.type === 'tool-call'
      ? { ...part, ...names, input: edit(part.input) }
      : { ...part, ...names, output: trimMiddle(edit(part.output), outputLimit) };
  }
  const text = edit(part.text);
  // A provider's signature holds only for the text that it signed.
  return text === part.text ? part : { type: part.type, text };
}

/** The conversation of a session. A message joins it only once history has committed it. */
export class Journal {
  private readonly recorded: Recorded[];
  private readonly inTurn = pLimit(1);

  constructor(private readonly run: AgentRun) {
    this.recorded = [...run.history];
  }

  get messages(): Conversation {
    return this.recorded;
  }

  /** Gives the message as it was stored. */
  add(draft: Draft, { isNewStep = false, hasChangedFiles = false } = {}): Promise<NewMessage> {
    const { run, recorded } = this;
    // Files are saved in the same turn, so that the last checkpoint in the record is also the newest.
    return this.inTurn(async () => {
      const checkpoint = hasChangedFiles ? await run.saveFiles() : undefined;
      const position = (recorded.at(-1)?.position ?? 0) + 1;
      const step = stepsOf(recorded) + (isNewStep ? 1 : 0);
      const limit = toolOutputLimit(run.model.contextWindow);
      const version = (edit: (text: string) => string): NewMessage => ({
        ...draft,
        position,
        step,
        checkpoint,
        content: draft.content.map((part) => rewrite(part, edit, limit)),
      });
      const stored = version((text) => storableText(run.mask(text)));
      await run.store(stored);
      // The model and its tools go on with the real text: a mask written back into a file would spoil it.
      recorded.push({ ...version((text) => text.toWellFormed()), runId: run.runId });
      return stored;
    });
  }
}
