import * as acp from '@agentclientprotocol/sdk';
import type { RunContext } from '@muster/client/runner';
import type { Launch } from '@muster/coding-agents';
import { messageOf } from '@muster/contracts';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { TaskProcess } from '../processes';
import { AgentChannel, GarbledError } from './agent-channel';
import type { Ending } from './judge-turn';
import { openSession, readAnswer, ResumeError } from './open-session';
import { decidePermission } from './permissions';
import type { TranscriptWriter } from './transcript-writer';
import type { TurnRecorder } from './turn-recorder';

/** How long an agent has to wind up after `session/cancel`, or to exit once its output has ended. */
const WIND_UP_MS = 2000;

const answerSchema = z.object({ stopReason: z.string(), usage: z.unknown().optional() });

class SilenceError extends Error {}

export interface ConversationOptions {
  context: RunContext;
  agent: TaskProcess;
  launch: Launch;
  mcpServers: acp.McpServer[];
  transcript: TranscriptWriter;
  recorder: TurnRecorder;
  handshakeTimeoutMs: number;
}

/** One prompt to one agent process, from the handshake until the process is gone. */
export class Conversation {
  private readonly channel: AgentChannel;
  private readonly connection: acp.ClientConnection;
  /** Set once the prompt is on its way. */
  sessionId: string | undefined;

  constructor(private readonly options: ConversationOptions) {
    this.channel = new AgentChannel(options.agent, options.transcript);
    this.connection = acp
      .client({ name: 'muster' })
      .onNotification('session/update', ({ params }) => this.record(params.update))
      .onRequest('session/request_permission', ({ params }) => ({ outcome: this.decide(params) }))
      .connect(this.channel);
  }

  async run(prompt: string): Promise<{ ending: Ending; tokens?: unknown }> {
    const { context, agent } = this.options;
    let deadline: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      const { sessionId } = this;
      if (sessionId) this.connection.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
      deadline = setTimeout(() => this.connection.close(), sessionId ? WIND_UP_MS : 0);
    };
    context.signal.addEventListener('abort', cancel);
    agent.exited.catch((error: unknown) => this.connection.close(error));
    try {
      const sessionId = await this.openSession();
      context.signal.throwIfAborted();
      this.sessionId = sessionId;
      const answer = await this.connection.agent.request('session/prompt', {
        sessionId,
        prompt: [{ type: 'text', text: prompt }],
      });
      const { stopReason, usage } = readAnswer(answerSchema, 'session/prompt', answer);
      return { ending: { kind: 'answered', stopReason }, tokens: usage };
    } catch (error) {
      return { ending: await this.endingOf(error) };
    } finally {
      context.signal.removeEventListener('abort', cancel);
      clearTimeout(deadline);
      await agent.stop();
      this.connection.close();
    }
  }

  private openSession(): Promise<string> {
    const { context, launch, mcpServers, recorder, handshakeTimeoutMs } = this.options;
    const deadline = setTimeout(() => this.connection.close(new SilenceError()), handshakeTimeoutMs);
    return openSession(this.connection.agent, {
      directory: context.directory,
      launch,
      mcpServers,
      resume: context.assignment.session?.executorSessionId,
      note: (text) => recorder.note(text),
    }).finally(() => clearTimeout(deadline));
  }

  /** Before the prompt, all but a notice is a replay of what earlier runs have recorded. */
  private record(update: acp.SessionUpdate): void {
    if (this.sessionId || update.sessionUpdate === 'notice') this.options.recorder.record(update);
  }

  private decide({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionOutcome {
    const { context, recorder } = this.options;
    const call = recorder.recordRequest(toolCall);
    const { outcome, denial } = context.signal.aborted
      ? { outcome: { outcome: 'cancelled' } as const, denial: 'the run is being stopped' }
      : decidePermission({
          call,
          options,
          filter: context.assignment.agent,
          permissions: context.assignment.agent?.permissions ?? {},
          touchesExistingFile: call.paths.some((path) => existsSync(resolve(context.directory, path))),
        });
    recorder.recordDecision(call, denial);
    return outcome;
  }

  private async endingOf(error: unknown): Promise<Ending> {
    const { context, agent, transcript, handshakeTimeoutMs } = this.options;
    if (context.signal.aborted) return { kind: 'answered', stopReason: 'cancelled' };
    if (error instanceof acp.RequestError) {
      const [message, details] = [error.message, JSON.stringify(error.data) ?? ''];
      const { secrets } = transcript;
      return {
        kind: 'rejected',
        code: error.code,
        message: secrets.mask(message),
        details: secrets.mask(details),
      };
    }
    if (error instanceof ResumeError)
      return { kind: 'unresumable', cause: transcript.secrets.mask(error.message) };
    if (error instanceof GarbledError) return { kind: 'garbled', fault: error.message };
    if (this.channel.hasOnlyJunk) return { kind: 'garbled', fault: 'it printed only other text' };
    if (error instanceof SilenceError) return { kind: 'silent', seconds: handshakeTimeoutMs / 1000 };

    // Its output has ended. It is given a moment to exit by itself, so that the exit code is its own.
    const deadline = setTimeout(() => void agent.stop(), WIND_UP_MS);
    try {
      return { kind: 'closed', wasPrompted: this.sessionId !== undefined, exit: await agent.exited };
    } catch (cause) {
      return { kind: 'unstartable', cause: messageOf(cause) };
    } finally {
      clearTimeout(deadline);
    }
  }
}
