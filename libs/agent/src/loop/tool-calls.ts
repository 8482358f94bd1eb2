import { headOf, LIMITS } from '@muster/contracts';
import pLimit from 'p-limit';
import { type CallPart, isAnswer, keyOf, openCalls, type ResultPart, resultsOf } from '../rules/conversation';
import { heldCalls } from '../rules/held-calls';
import { objectionTo } from '../rules/next-move';
import { parseInput } from '../rules/tool-input';
import { trimMiddle } from '../rules/trim';
import type { Tool, ToolOutput } from '../tools/tool';
import type { AgentRun, AgentTool, DelegatingTool } from './agent-run';
import { Clearance } from './clearance';
import type { Journal } from './journal';

const CALLS_AT_ONCE = 16;
const QUOTED_LENGTH = 2000;
const CHECK_FIRST =
  'Its outcome is unknown: it may have taken effect in whole, in part or not at all. Check before you repeat it.';

type Result = Pick<ResultPart, 'output' | 'status' | 'durationMs'>;

/** Sub-agents are cancelled when their parent ends, so a run that resumes it need not guess. */
const SUB_AGENTS_CANCELLED: Result = {
  status: 'failed',
  output:
    'The sub-agents of this call were cancelled with the earlier run, and no results came back. You may spawn them again.',
};

const IN_FLIGHT: Result = {
  status: 'unknown',
  output: `The run was interrupted while this call was in flight. ${CHECK_FIRST}`,
};

const NEVER_STARTED: Result = {
  status: 'failed',
  output: 'Not run: the earlier run ended before this call started. You may make this call again.',
};

interface Job<Kind extends AgentTool = AgentTool> {
  call: CallPart;
  tool: Kind;
  input: Record<string, unknown>;
}

function isDelegated(job: Job): job is Job<DelegatingTool> {
  return 'delegate' in job.tool;
}

function isLocal(job: Job): job is Job<Tool> {
  return !isDelegated(job);
}

/** Gives each call of the last answer its result. */
export class ToolCalls {
  /** Delegated under an earlier lease. Their results are fetched even if time is up, for the work is done. */
  private readonly underWay = new Set<CallPart>();
  private readonly clearance: Clearance;

  constructor(
    private readonly run: AgentRun,
    private readonly journal: Journal,
    /** Aborted when calls must stop, for whatever reason. */
    private readonly interruption: AbortSignal,
  ) {
    this.clearance = new Clearance(run, journal);
  }

  /** For the start of a lease: whoever made the open calls is gone, and only those on hold are sure not to have begun. */
  async closeAbandoned(): Promise<void> {
    const { messages } = this.journal;
    const isOwn = messages.findLast(isAnswer)?.runId === this.run.runId;
    const jobs = await this.admit();
    const held = heldCalls(messages);
    const isStepHeld = jobs.some(({ call }) => held.includes(call));
    for (const job of jobs) {
      if (isLocal(job) ? held.includes(job.call) : isStepHeld) {
        if (!isOwn) await this.record(job.call, NEVER_STARTED);
      } else if (!isDelegated(job)) await this.record(job.call, IN_FLIGHT);
      else if (isOwn) this.underWay.add(job.call);
      else await this.record(job.call, job.tool.startsSubAgents ? SUB_AGENTS_CANCELLED : IN_FLIGHT);
    }
  }

  /** For a pause between steps, which can outlast the lease. */
  async holdOpen(): Promise<void> {
    await this.clearance.hold((await this.admit()).filter(isLocal).map(({ call }) => call));
  }

  async runOpen(): Promise<'done' | 'waiting'> {
    const jobs = await this.admit();
    if ((await this.runLocal(jobs.filter(isLocal))) === 'waiting') return 'waiting';

    // These go last, so that sub-agents start from the files that the step's other calls have written.
    for (const { call, tool, input } of jobs.filter(isDelegated)) {
      await this.perform(call, tool.startsSubAgents, async () => {
        const output = await tool.delegate(input, keyOf(call, this.journal.messages), this.run.signal);
        // A call that a cancel cut off stays open, like one that was waiting, for the run that resumes this one.
        return this.run.signal.aborted && output !== 'waiting' && output.isError ? 'waiting' : output;
      });
    }
    this.run.signal.throwIfAborted();
    return openCalls(this.journal.messages).length > 0 ? 'waiting' : 'done';
  }

  /** Each batch answers at least one call. */
  private async runLocal(jobs: Job<Tool>[]): Promise<'done' | 'waiting'> {
    const limit = pLimit(CALLS_AT_ONCE);
    for (;;) {
      const open = openCalls(this.journal.messages);
      const left = jobs.filter(({ call }) => open.includes(call));
      if (left.length === 0) return 'done';
      // Once time is up nothing starts, so nobody is asked.
      const { starting, refused } = this.interruption.aborted
        ? { starting: left, refused: [] }
        : await this.clearance.nextBatch(left);
      if (starting.length + refused.length === 0) return 'waiting';

      for (const { call, reason } of refused) await this.record(call, { status: 'failed', output: reason });
      const settled = await Promise.allSettled(
        starting.map(({ call, tool, input }) =>
          limit(() => this.perform(call, !tool.isReadOnly, () => tool.call(input, this.interruption))),
        ),
      );
      for (const outcome of settled) if (outcome.status === 'rejected') throw outcome.reason;
    }
  }

  /** Answers the open calls that cannot be run, and gives the others. */
  private async admit(): Promise<Job[]> {
    const jobs: Job[] = [];
    for (const call of openCalls(this.journal.messages)) {
      const job = objectionTo(call, this.journal.messages) ?? this.prepare(call);
      if (typeof job === 'string') await this.record(call, { status: 'failed', output: `Error: ${job}` });
      else jobs.push(job);
    }
    return jobs;
  }

  private prepare(call: CallPart): Job | string {
    const { tools } = this.run;
    const tool = tools.find(({ name }) => name === call.toolName);
    if (!tool) {
      const names = tools.map(({ name }) => name).join(', ') || 'none';
      return `Unknown tool "${headOf(call.toolName, LIMITS.title)}". The tools available to you: ${names}.`;
    }
    // What goes to the stack is stored there, so it is masked like the record.
    const parsed = parseInput('delegate' in tool ? this.run.mask(call.input) : call.input);
    if ('input' in parsed) return { call, tool, input: parsed.input };
    return `Invalid arguments: ${parsed.fault}. Call ${tool.name} again. You wrote: ${trimMiddle(call.input, QUOTED_LENGTH)}`;
  }

  private async perform(
    call: CallPart,
    canChangeFiles: boolean,
    act: () => Promise<ToolOutput | 'waiting'>,
  ): Promise<void> {
    const { signal } = this.run;
    await this.run.freeze.thawed();
    signal.throwIfAborted();
    if (this.interruption.aborted && !this.underWay.has(call))
      return this.record(call, { status: 'failed', output: 'Error: Not run: time was up.' });

    const startedAt = performance.now();
    const output = await act();
    // If the run is to go on under another lease, that one settles the call.
    if (signal.aborted && signal.reason !== 'cancelled') signal.throwIfAborted();
    if (output === 'waiting') return;
    const durationMs = Math.round(performance.now() - startedAt);
    const wasCut = signal.aborted || (this.interruption.aborted && output.isError);
    const result: Result = wasCut
      ? { status: 'unknown', output: `This call was interrupted. ${CHECK_FIRST}\n${output.text}` }
      : { status: output.isError ? 'failed' : 'completed', output: output.text };
    await this.record(call, { ...result, durationMs }, canChangeFiles && !signal.aborted);
  }

  private async record(
    { callId, toolName }: CallPart,
    result: Result,
    hasChangedFiles = false,
  ): Promise<void> {
    const content = [{ type: 'tool-result' as const, callId, toolName, ...result }];
    const stored = await this.journal.add({ role: 'tool', content }, { hasChangedFiles });
    const status = result.status === 'completed' ? 'completed' : 'failed';
    for (const { output } of resultsOf(stored))
      this.run.transcript.add({
        type: 'tool_result',
        text: output,
        tool: { id: callId, name: toolName, status },
      });
  }
}
