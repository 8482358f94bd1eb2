import type { NewMessage } from '@muster/contracts';
import type { Answer, Question } from '../model/model';
import { ModelError } from '../model/model-error';
import { toPrompt, toQuestion } from '../model/prompt';
import {
  abridge,
  canCompact,
  COMPACTION_INSTRUCTIONS,
  isNearlyFull,
  visibleMessages,
} from '../rules/compaction';
import { callsOf, PURPOSES, textOf } from '../rules/conversation';
import { mostTokensAfter } from '../rules/input-bound';
import { describeUsage } from '../rules/usage';
import type { AgentRun } from './agent-run';
import type { Journal } from './journal';

/** How much of the window a request for a compaction may fill. The later ones are for a window that was overstated. */
const COMPACTION_SHARES = [0.6, 0.2, 0.05, 0.015];
/** How much of it an excerpt may fill, in place of a summary that the model did not give. */
const EXCERPT_SHARE = 0.1;

function isOverflow(error: unknown): boolean {
  return error instanceof ModelError && error.setback.kind === 'overflow';
}

/** Asks the model for the next step, and makes room for it. */
export class ModelCalls {
  private readonly overhead: number;

  constructor(
    private readonly run: AgentRun,
    private readonly journal: Journal,
  ) {
    this.overhead = run.systemPrompt.length + JSON.stringify(run.tools).length;
  }

  async takeStep(signal: AbortSignal, areToolsOff: boolean): Promise<void> {
    const { run, journal, overhead } = this;
    const ask = (): Promise<Answer> =>
      this.ask({
        prompt: toPrompt(run.systemPrompt, visibleMessages(journal.messages)),
        mostInputTokens: mostTokensAfter(journal.messages),
        tools: run.tools,
        areToolsOff,
        signal,
        onText: (type, piece) => {
          run.transcript.endOf(type === 'message' ? 'thought' : 'message');
          run.transcript.append(type, piece);
        },
      });

    if (canCompact(journal.messages) && isNearlyFull(journal.messages, { ...run.model, overhead }))
      await this.compact(signal);
    const answer = await ask().catch(async (error: unknown) => {
      if (!isOverflow(error) || !canCompact(journal.messages)) throw error;
      await this.compact(signal);
      return ask();
    });

    const stored = await journal.add({ ...answer, role: 'assistant' }, { isNewStep: true });
    this.writeUsage(stored);
    for (const { callId: id, toolName: name, input } of callsOf(stored))
      run.transcript.add({ type: 'tool_call', text: input, tool: { id, name } });
    await run.reportSteps(stored.step);
  }

  private async compact(signal: AbortSignal): Promise<void> {
    const answer = await this.summarize(signal, COMPACTION_SHARES);
    const summary = answer.purpose === PURPOSES.refusal ? '' : textOf(answer).trim();
    const text = summary || abridge(this.journal.messages, EXCERPT_SHARE * this.run.model.contextWindow);
    const content = [{ type: 'text' as const, text }];
    const stored = await this.journal.add({
      ...answer,
      role: 'assistant',
      purpose: PURPOSES.compaction,
      content,
    });
    this.run.transcript.add({ type: 'note', text: 'Compacted the conversation to fit the context window.' });
    this.writeUsage(stored);
  }

  private async summarize(signal: AbortSignal, [share = 0, ...smaller]: number[]): Promise<Answer> {
    const record = abridge(this.journal.messages, share * this.run.model.contextWindow);
    try {
      const prompt = toQuestion(
        COMPACTION_INSTRUCTIONS,
        `<record>\n${record}\n</record>\n\nSummarize this conversation.`,
      );
      return await this.ask({ prompt, tools: [], signal, onText: () => undefined });
    } catch (error) {
      if (!isOverflow(error) || smaller.length === 0) throw error;
      return this.summarize(signal, smaller);
    }
  }

  private async ask(question: Omit<Question, 'onRetry'>): Promise<Answer> {
    const { model, transcript, freeze } = this.run;
    const endText = (): void => transcript.endOf('thought', 'message');
    const onRetry = (text: string): void => {
      endText();
      transcript.add({ type: 'note', text });
    };
    return model.ask({ ...question, onRetry, ready: () => freeze.thawed() }).finally(endText);
  }

  private writeUsage({ usage }: NewMessage): void {
    if (usage) this.run.transcript.add({ type: 'usage', text: describeUsage(usage), usage });
  }
}
