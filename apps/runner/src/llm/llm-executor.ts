import {
  checkpointToRestore,
  composeSystemPrompt,
  type Conversation,
  type Engine,
  lastMailNumber,
  loadEngine,
  type ToolPool,
} from '@muster/agent';
import {
  type Executor,
  Freeze,
  Mailbox,
  openHomeFolder,
  type RunContext,
  type RunnerLog,
  Secrets,
  SilenceWatch,
} from '@muster/client/runner';
import {
  hasErrorCode,
  type Message,
  type Outcome,
  SUB_AGENT_DEFAULTS,
  type Verdict,
} from '@muster/contracts';
import { TranscriptWriter } from '../acp/transcript-writer';
import type { ProcessHost } from '../processes';
import { captureShell } from './capture-shell';
import { openCoordinationTools } from './coordination-tools';

interface LlmExecutorOptions {
  processes: ProcessHost;
  /** The runner's own environment, keys included. */
  env: NodeJS.ProcessEnv;
  log: RunnerLog;
}

export interface LlmExecutor {
  execute: Executor;
  close(): Promise<void>;
}

async function readHistory(
  context: RunContext,
  writer: { sessionId: string; runNumber: number },
): Promise<Conversation> {
  const messages: Message[] = [];
  for (let hasMore = true; hasMore;) {
    const page = await context.ask('readConversation', {
      ...writer,
      afterPosition: messages.at(-1)?.position ?? 0,
    });
    messages.push(...page.messages);
    hasMore = page.hasMore;
  }
  return messages;
}

/** For an MCP server, which other runs share: it is not stopped or frozen with this run, and gets none of its variables. */
function outlivingRun(context: RunContext, directory: string): RunContext {
  const assignment = { ...context.assignment, env: {}, labels: undefined };
  return { ...context, assignment, directory, signal: new AbortController().signal, freeze: new Freeze() };
}

/** A request that cannot be stored, as with half a surrogate pair in it, is the model's mistake and not the run's end. */
function denyIfUnfit(error: unknown): Verdict {
  if (!hasErrorCode(error, 'invalid_input', 'too_large')) throw error;
  return { status: 'denied', reason: `Permission for it cannot be asked. ${error.message}` };
}

/** Those that an earlier lease left open, which this one carries out without announcing them again. */
function openCallIds(history: Conversation, runId: string): string[] {
  const parts = history.filter((message) => message.runId === runId).flatMap(({ content }) => content);
  const answered = new Set(parts.flatMap((part) => (part.type === 'tool-result' ? [part.callId] : [])));
  return parts.flatMap((part) =>
    part.type === 'tool-call' && !answered.has(part.callId) ? [part.callId] : [],
  );
}

async function execute(
  silence: SilenceWatch,
  { processes, env, engine, pool }: LlmExecutorOptions & { engine: Engine; pool: ToolPool },
): Promise<Outcome> {
  const { context } = silence;
  const { assignment, signal, checkpoints, freeze } = context;
  const { runId, projectId, work, agent, session, workspace } = assignment;
  if (work.kind !== 'prompt' || !agent || !session)
    throw new Error('The llm executor takes a prompt for an agent.');
  const model = engine.openModel({
    agent,
    env,
    cacheKey: session.id,
    holds: context,
    ledger: {
      waitFor: (reason, condition) => context.waitFor(reason, condition),
      reserve: (call) => context.ask('reserveSpend', { ...call, seconds: context.secondsWorked() }),
      record: async (call) =>
        void (await context.ask('recordSpend', { ...call, seconds: context.secondsWorked() })),
    },
  });
  if ('reason' in model) return { status: 'failed', failure: model };
  const timeUp = context.warnOfTimeout();

  const writer = { sessionId: session.id, runNumber: session.runNumber };
  const history = await readHistory(context, writer);
  silence.expectResultsOf(openCallIds(history, runId));
  const checkpoint = checkpointToRestore(history, {
    runId,
    hasEarlierFiles: workspace?.startFrom !== undefined,
  });
  if (checkpoint) await checkpoints?.restore(checkpoint);

  const directory = await openHomeFolder(context);
  const coordinationTools = await openCoordinationTools(context, session.token);
  const toolSet = await pool.open({
    projectId,
    agent,
    mcpServers: session.mcpServers,
    root: context.directory,
    directory,
    setTimer: (milliseconds, onElapsed) => freeze.setTimer(milliseconds, onElapsed),
    runShell: (command, stop) => captureShell(processes, { ...context, directory, signal: stop }, command),
    spawnServer: ({ file, args, ...server }) =>
      processes.spawn(outlivingRun(context, server.directory), file, args, server.env),
    signal: AbortSignal.any([signal, timeUp]),
  });
  const secrets = [...toolSet.secrets, session.token];
  context.mask('', secrets);
  const transcript = new TranscriptWriter(context, new Secrets(secrets));
  try {
    for (const text of toolSet.warnings) transcript.add({ type: 'note', text });
    return await engine.runAgent({
      runId,
      prompt: work.prompt,
      systemPrompt: composeSystemPrompt(
        { ...agent, briefing: session.briefing },
        toolSet.warnings.map((text) => context.mask(text)),
      ),
      maxSteps: agent.maxSteps ?? (session.isSubAgent ? SUB_AGENT_DEFAULTS.maxSteps : undefined),
      model,
      tools: [...toolSet.tools, ...coordinationTools],
      history,
      transcript,
      signal,
      timeUp,
      authority: session.authority,
      askPermission: (request, callKey) =>
        context.ask('requestPermission', { ...request, callKey, keepsProcess: false }).catch(denyIfUnfit),
      mailbox: new Mailbox(context, lastMailNumber(history, runId)),
      objectTo: context.objectTo,
      freeze,
      store: async (message) => {
        await context.ask('appendMessages', { ...writer, projectId, messages: [message] });
        await transcript.ready();
      },
      reportSteps: async (steps) => void (await context.ask('reportSteps', { steps })),
      saveFiles: async () => checkpoints?.save(),
      mask: (text) => context.mask(text),
    });
  } finally {
    await toolSet.close();
    await transcript.close();
  }
}

/** Carries out prompts with the built-in agent. Its runs share their connections to MCP servers. */
export async function openLlmExecutor(options: LlmExecutorOptions): Promise<LlmExecutor> {
  const engine = await loadEngine();
  const pool = engine.createToolPool({ env: options.env, log: options.log });
  return {
    execute: (context) => {
      const silence = new SilenceWatch(context);
      return silence.over(() => execute(silence, { ...options, engine, pool }));
    },
    close: () => pool.close(),
  };
}
