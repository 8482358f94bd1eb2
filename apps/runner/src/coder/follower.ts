import type { RunContext } from '@muster/client/runner';
import { type Coder, CoderError, type CoderLogEntry, type CoderTask } from '@muster/coder';
import { type EntryContent, type Failure, headOf, LIMITS } from '@muster/contracts';
import { setTimeout as sleep } from 'node:timers/promises';
import { judgeTurn } from './judge-turn';
import { type Pace, patiently, retryConflict } from './patiently';

const ENTRY_TYPES = {
  input: 'prompt',
  output: 'message',
  thought: 'thought',
  tool_call: 'tool_call',
  tool_result: 'tool_result',
} as const;

function toEntry({ kind, text, tool }: CoderLogEntry): EntryContent {
  const type = ENTRY_TYPES[kind];
  // Messages are pieces of one stream, and Coder's do not end their lines.
  if (!tool) return { type, text: kind === 'input' ? text : `${text.trimEnd()}\n` };
  const status = tool.failed ? 'failed' : 'completed';
  const [id, name] = [headOf(tool.id, LIMITS.title), headOf(tool.name, LIMITS.title)];
  return { type, text, tool: { id, name, ...(kind === 'tool_result' && { status }) } };
}

/** Follows one Coder task's state and conversation into a run's transcript, by polling. */
export class Follower {
  /** The agent's last words in this turn. */
  answer = '';
  /** The id of the last message in the transcript. */
  private written = -1;
  /** A task's last output is its screen, which changes until the turn is over. */
  private unsettled: CoderLogEntry | undefined;
  private activityBeforeInput: string | null | undefined;
  /** A task's agent greets and goes idle before it is given the prompt. */
  private hasBegun = false;
  private lastNote = '';

  /** `lastInput` is in the transcript already, and is left out when Coder repeats it. */
  constructor(
    private readonly context: Pick<RunContext, 'signal' | 'waitFor' | 'write'>,
    private readonly coder: Coder,
    private readonly task: CoderTask,
    private readonly pace: Pace,
    private lastInput = '',
  ) {}

  /** Begins a turn, as soon as the agent takes input. A stopped task is started. */
  async tell(text: string): Promise<void> {
    const { coder, task } = this;
    this.lastInput = text;
    this.answer = '';
    let wasSent = false;
    await patiently(this.context, this.pace, async () => {
      const { status, lastActivityAt } = await coder.get(task);
      // Here, since a workspace that is still stopping can be started only later.
      if (status === 'stopped') await coder.resume(task).catch(retryConflict);
      if (status === 'offline' || status === 'stopped')
        throw new CoderError('CODER_API_ERROR', "The Coder task's workspace is not up yet.", { busy: true });
      const entries = await coder.logs(task, { after: this.written });
      // A send whose answer was lost may have arrived.
      if (wasSent && entries.some((entry) => this.isOwn(entry))) return;
      if (!wasSent) this.written = entries.at(-1)?.id ?? this.written;
      this.activityBeforeInput = lastActivityAt;
      wasSent = true;
      await coder.send(task, text);
    });
  }

  /** Gives the failure, if the turn ends in one. */
  async awaitTurn(): Promise<Failure | undefined> {
    const { context, pace } = this;
    try {
      for (let quietPolls = 0, before = ''; ;) {
        const { task, entries } = await patiently(context, pace, () => this.look());
        await this.record(task, entries);
        const now = JSON.stringify([task.rawStatus, task.lastActivityAt, this.written, this.answer]);
        quietPolls = now === before ? quietPolls + 1 : 0;
        before = now;
        this.hasBegun ||= task.status === 'busy' || (entries ?? []).some(({ kind }) => kind === 'input');
        const hasReported = this.hasBegun && task.lastActivityAt !== this.activityBeforeInput;
        const verdict = judgeTurn(task, { quietPolls, hasReported, hasAnswered: this.answer !== '' });
        if (verdict) return verdict === 'answered' ? undefined : verdict;
        await sleep(pace.pollMs, undefined, { signal: context.signal });
      }
    } finally {
      if (this.unsettled) await this.write(this.unsettled);
      this.unsettled = undefined;
    }
  }

  private async look(): Promise<{ task: CoderTask; entries?: CoderLogEntry[] }> {
    const task = await this.coder.get(this.task);
    if (task.status === 'offline') return { task };
    try {
      return { task, entries: await this.coder.logs(task, { after: this.written }) };
    } catch (error) {
      // Coder refuses the logs of a task that is not active, and the next look tells why.
      const isRefused = error instanceof CoderError && [400, 409].includes(error.details.status ?? 0);
      if (isRefused || task.status === 'error' || task.status === 'stopped') return { task };
      throw error;
    }
  }

  private async record({ api, rawStatus, message }: CoderTask, entries?: CoderLogEntry[]): Promise<void> {
    const last = entries?.at(-1);
    if (last) this.unsettled = api === 'tasks' && last.kind === 'output' ? last : undefined;
    for (const entry of entries ?? []) {
      if (entry.kind === 'input') this.answer = '';
      if (entry.kind === 'output') this.answer = entry.text.trim();
      if (entry !== this.unsettled) await this.write(entry);
    }
    const note = `Coder: ${rawStatus}${message ? `, ${message}` : ''}`;
    if (note !== this.lastNote) await this.context.write({ type: 'note', text: note });
    this.lastNote = note;
  }

  private async write(entry: CoderLogEntry): Promise<void> {
    this.written = entry.id;
    if (!this.isOwn(entry)) await this.context.write(toEntry(entry));
  }

  private isOwn({ kind, text }: CoderLogEntry): boolean {
    return kind === 'input' && text.trim() === this.lastInput.trim();
  }
}
