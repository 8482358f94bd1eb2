import type * as acp from '@agentclientprotocol/sdk';
import type { WorkingFolder } from '@muster/agent';
import type { RunContext } from '@muster/client/runner';
import { headOf, LIMITS, messageOf } from '@muster/contracts';
import { z } from 'zod';
import type { MessageLog } from './message-log';
import { readAnswer } from './open-session';
import { decidePermission } from './permissions';
import { type Prompt, Steering } from './steering';
import type { ToolWaits } from './tool-waits';
import type { TranscriptWriter } from './transcript-writer';
import type { TurnRecorder } from './turn-recorder';

const answerSchema = z.object({ stopReason: z.string(), usage: z.unknown().optional() });

export interface TurnsOptions {
  context: RunContext;
  folder: WorkingFolder;
  transcript: TranscriptWriter;
  recorder: TurnRecorder;
  messages: MessageLog | undefined;
  waits: ToolWaits;
}

/** The turns of one open session: that of the task, and one more whenever there is something to tell the agent. */
export class Turns {
  /** What the agent reported as used, turn by turn. */
  readonly tokens: unknown[] = [];
  private readonly steering: Steering;
  /** Set during a turn. Aborting it withdraws the requests for permission that are open. */
  private turn: AbortController | undefined;

  constructor(
    private readonly agent: acp.ClientConnection['agent'],
    readonly sessionId: string,
    mailNumber: number,
    private readonly options: TurnsOptions,
  ) {
    this.steering = new Steering(options.context, {
      after: mailNumber,
      // Cancelling that call would lose the results of the sub-agents.
      mustNotInterrupt: () => !this.turn || options.waits.isWaitingForSubAgents,
      interrupt: () => this.interrupt(),
    });
  }

  /** Gives the reason for which the last turn stopped. */
  async run(task: string): Promise<string> {
    const { context, recorder } = this.options;
    try {
      const early = await this.steering.opening();
      if (early) recorder.recordPrompt(early.text);
      let prompt: Prompt = early ? { ...early, text: `${task}\n\n${early.text}` } : { text: task };
      for (;;) {
        const stopReason = await this.take(prompt);
        if (context.signal.aborted) return stopReason;
        const hasEnded = stopReason === 'end_turn';
        const hasFinished = hasEnded && recorder.facts.hasSpokenLast;
        const news = await this.steering.next({
          hasFinished,
          canGoOn: hasEnded || stopReason === 'cancelled',
        });
        const next = news ?? (hasFinished ? this.objection() : undefined);
        if (!next) return stopReason;
        recorder.recordPrompt(next.text);
        prompt = next;
      }
    } finally {
      this.steering.close();
    }
  }

  interrupt(): void {
    if (!this.turn) return;
    this.agent.notify('session/cancel', { sessionId: this.sessionId }).catch(() => undefined);
    this.turn.abort();
    // An agent that takes no notice goes on asking, and is answered as before.
    this.turn = new AbortController();
  }

  /** `withdrawn` is aborted when the agent takes its request back. */
  async decide(
    { toolCall, options }: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionOutcome> {
    const { context, folder, recorder, transcript, messages } = this.options;
    const call = recorder.recordRequest(toolCall);
    const mask = (text: string): string => context.mask(transcript.secrets.mask(text));
    const title = headOf(mask(call.title), LIMITS.title);
    let saving: Promise<void> | undefined;
    const onWaiting = (waitingFor: string): void => {
      recorder.note(`${title} waits: ${waitingFor}`);
      saving = messages
        ?.saveFiles()
        .catch((error: unknown) => recorder.note(`The working files were not saved. ${messageOf(error)}`));
    };
    const signal = AbortSignal.any([withdrawn, context.signal, this.turn?.signal ?? AbortSignal.abort()]);
    const { outcome, denial, isVerdict } = await decidePermission(
      { call, options },
      { context, folder, mask, onWaiting },
      signal,
    );
    await saving;
    recorder.recordDecision(call, denial);
    if (denial && isVerdict) this.steering.explainDenial(title, denial);
    return outcome;
  }

  private objection(): Prompt | undefined {
    const { context, recorder } = this.options;
    const text = !recorder.facts.hasFlaggedError && context.objectTo?.(recorder.wholeLastMessage);
    return text ? { text } : undefined;
  }

  private async take(prompt: Prompt): Promise<string> {
    const { context, messages, waits } = this.options;
    const { sessionId } = this;
    await context.freeze.thawed();
    context.signal.throwIfAborted();
    messages?.addPrompt(prompt, sessionId);
    this.turn = new AbortController();
    try {
      const answer = await this.agent.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text: prompt.text }],
      });
      const { stopReason, usage } = readAnswer(answerSchema, 'session/prompt', answer);
      this.tokens.push(usage);
      return stopReason;
    } finally {
      this.turn.abort();
      this.turn = undefined;
      waits.endAll();
    }
  }
}
