import { type Executor, Mailbox, type RunContext } from '@muster/client/runner';
import { type Coder, CoderError } from '@muster/coder';
import type { Assignment, Failure, FailureReason, Outcome } from '@muster/contracts';
import { MessageLog } from '../acp/message-log';
import { Follower } from './follower';
import type { Pace } from './patiently';
import { cleanUp, findOrCreate } from './task-life';

const NO_REPOSITORY =
  "Coder works in its own workspace. It does not get this plan's branch, and nothing that it changes is merged.";
const WORKSPACE_GOES =
  'Your workspace may be deleted once you have answered. Push any work that should last, and say where it is.';

const REASONS: Record<CoderError['code'], FailureReason> = {
  AUTHENTICATION_FAILED: 'not_logged_in',
  NETWORK_ERROR: 'agent_unavailable',
  VALIDATION_ERROR: 'setup_failed',
  AGENT_NOT_FOUND: 'agent_error',
  CODER_API_ERROR: 'agent_error',
};

/** The briefing is left out: it is about tools and a team that the agent cannot reach from Coder. */
function openingOf({ agent }: Assignment, prompt: string): string {
  return [agent?.systemPrompt, prompt, !agent?.coder?.keep && WORKSPACE_GOES].filter(Boolean).join('\n\n');
}

/** One lease's work on one Coder task. */
class CoderRun {
  private readonly context: RunContext;
  private readonly messages: MessageLog | undefined;
  private follower: Follower | undefined;
  private taskId = '';

  constructor(
    context: RunContext,
    private readonly coder: Coder,
    private readonly pace: Pace,
  ) {
    const { session } = context.assignment;
    // The working files are Coder's, so there are none to save or restore.
    this.messages =
      session &&
      new MessageLog(
        { ...context, checkpoints: undefined },
        { sessionId: session.id, runNumber: session.runNumber },
      );
    this.context = {
      ...context,
      write: (entry) => {
        this.messages?.observe(entry);
        return context.write(entry);
      },
    };
  }

  async carryOut(prompt: string): Promise<Outcome> {
    const { context } = this;
    let failure: Failure | undefined;
    try {
      failure = await this.converse(prompt);
    } catch (error) {
      if (error instanceof CoderError) failure = { reason: REASONS[error.code], message: error.message };
      else if (!context.signal.aborted) throw error;
    } finally {
      await this.messages?.close();
      await cleanUp(context, this.coder, this.pace);
    }
    const result = { summary: this.follower?.answer ?? '', executorSessionId: this.taskId || undefined };
    if (context.signal.aborted) return { status: 'cancelled', result };
    return failure ? { status: 'failed', failure, result } : { status: 'completed', result };
  }

  private async converse(prompt: string): Promise<Failure | undefined> {
    const { context } = this;
    const earlier = await this.messages?.restoreEarlierLease();
    const follower = await this.begin(prompt, earlier?.sessionId);
    const readBefore = earlier?.sessionId === this.taskId ? earlier.mailNumber : 0;
    const mailbox = context.assignment.session && new Mailbox(context, readBefore);
    for (;;) {
      const failure = await follower.awaitTurn();
      if (failure) return failure;
      const mail = (await mailbox?.read()) ?? [];
      const text = mail.map((one) => one.text).join('\n\n') || context.objectTo?.(follower.answer);
      if (!text) return undefined;
      await context.freeze.thawed();
      await follower.tell(text);
      await this.recordInput(text, mail.at(-1)?.number);
    }
  }

  /** `toldTaskId` is the task to which an earlier lease of this run gave the prompt. */
  private async begin(prompt: string, toldTaskId: string | undefined): Promise<Follower> {
    const { context, coder, pace } = this;
    const { assignment } = context;
    if (assignment.workspace) await this.note(NO_REPOSITORY);
    await context.freeze.thawed();
    const opening = openingOf(assignment, prompt);
    const title = assignment.labels?.taskKey ?? prompt;
    const { task, isNew } = await findOrCreate(context, coder, pace, { prompt: opening, title });
    this.taskId = task.id;
    const follower = (this.follower = new Follower(context, coder, task, pace, opening));
    const isResumed = (assignment.session?.runNumber ?? 1) > 1;

    await this.note(`${isNew ? 'Created' : 'Going on with'} the Coder task ${task.url}`);
    if (isNew && isResumed)
      await this.note('The task of the run before was not kept, so this one knows nothing of it.');
    if (toldTaskId === task.id) return follower;
    if (isNew || !isResumed) await this.recordInput(opening);
    else {
      await follower.tell(prompt);
      await this.recordInput(prompt);
    }
    return follower;
  }

  private recordInput(text: string, mailNumber?: number): Promise<void> {
    this.messages?.addPrompt({ text, mailNumber }, this.taskId);
    return this.context.write({ type: 'prompt', text });
  }

  private note(text: string): Promise<void> {
    return this.context.write({ type: 'note', text });
  }
}

/** Carries out a prompt as a task or a chat in Coder. */
export function createCoderExecutor(coder: Coder, pace: Pace = { pollMs: 2000 }): Executor {
  return (context) => {
    const { work } = context.assignment;
    if (work.kind !== 'prompt') throw new Error(`The coder executor takes prompts, not ${work.kind} work.`);
    return new CoderRun(context, coder, pace).carryOut(work.prompt);
  };
}
