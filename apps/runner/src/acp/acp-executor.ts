import { LoginGate, WorkingFolder } from '@muster/agent';
import { type Executor, openHomeFolder, type RunContext, Secrets, SilenceWatch } from '@muster/client/runner';
import { type Launch, launchOf, type Machine, rulesOf, secretsOf } from '@muster/coding-agents';
import { type AcpProfileName, type Assignment, type Outcome, SUB_AGENT_DEFAULTS } from '@muster/contracts';
import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { ProcessHost } from '../processes';
import { BudgetWatch, type Stop } from './budget-watch';
import { Conversation } from './conversation';
import { hasUsedItsSteps, judgeTurn } from './judge-turn';
import { loginOf, refusalIn } from './login';
import { mcpOfferFor } from './mcp-servers';
import { MessageLog } from './message-log';
import { type ReadyAgent, selectAgent } from './select-agent';
import { ToolWaits } from './tool-waits';
import { TranscriptWriter } from './transcript-writer';
import { TurnRecorder } from './turn-recorder';

/** An agent takes seconds to start, and far longer when a busy machine starts many at once. */
const DEFAULT_HANDSHAKE_TIMEOUT_MS = 120_000;

/** Fields of an agent's definition that ACP has no way to pass on. */
const IGNORED_FIELDS = ['provider', 'maxOutputTokens', 'temperature', 'contextWindow', 'price'] as const;
/** Those that only some profiles can. */
const LIMITING_FIELDS = ['tools', 'disallowedTools', 'maxSteps'] as const;

export interface AcpExecutorOptions extends Machine {
  processes: ProcessHost;
  /** For a run that names no profile. Default: the coding agent that is logged in. */
  defaultProfile?: AcpProfileName;
  handshakeTimeoutMs?: number;
}

function introduce({ title, login }: ReadyAgent, { agent, session }: Assignment, launch: Launch): string {
  const fields = [...IGNORED_FIELDS, ...(launch.appliesLimits ? [] : LIMITING_FIELDS)];
  const ignored = fields.filter((field) => agent?.[field] !== undefined);
  const hasLostThread = session && session.runNumber > 1 && !session.executorSessionId;
  return [
    `Using ${title}${login ? `, logged in with ${login}` : ''}.`,
    ...(ignored.length > 0 ? [`These settings do not apply to it: ${ignored.join(', ')}.`] : []),
    ...(hasLostThread ? ['The run before left no conversation to resume, so it begins a new one.'] : []),
  ].join(' ');
}

async function launchFor(
  { assignment, directory: root }: RunContext,
  { profile }: ReadyAgent,
  more: Pick<Parameters<typeof launchOf>[1], 'maxSteps' | 'coordination'>,
  env: Machine['env'],
): Promise<Launch> {
  const { agent, session, workspace } = assignment;
  const systemPrompt = [agent?.systemPrompt, session?.briefing].filter(Boolean).join('\n\n') || undefined;
  const checkout = workspace && isAbsolute(workspace.url) ? workspace.url : undefined;
  const rules = await rulesOf(profile, { root: await realpath(root), checkout });
  return launchOf(profile, { ...agent, ...more, systemPrompt, rules, authority: session?.authority }, env);
}

function stoppedBy({ status, reason }: Stop): Outcome {
  return status === 'reached'
    ? { status: 'suspended' }
    : { status: 'failed', failure: { reason: 'unknown_price', message: reason } };
}

async function carryOut(
  atRoot: RunContext,
  agent: ReadyAgent,
  task: string,
  options: AcpExecutorOptions,
): Promise<Outcome> {
  const { processes, env, handshakeTimeoutMs = DEFAULT_HANDSHAKE_TIMEOUT_MS } = options;
  const { assignment, signal } = atRoot;
  const { session } = assignment;
  const budget = new BudgetWatch(atRoot, agent.profile);
  const refusal = session && (await budget.look());
  if (refusal) return stoppedBy(refusal);
  const gate = session && new LoginGate(atRoot, loginOf(agent, assignment, env));
  const hold = await gate?.check();
  if (hold) {
    await atRoot.write({ type: 'note', text: hold });
    return { status: 'suspended' };
  }
  const messages = session && new MessageLog(atRoot, { sessionId: session.id, runNumber: session.runNumber });
  const earlier = await messages?.restoreEarlierLease();
  const stopping = AbortSignal.any([signal, budget.signal]);
  const context = { ...atRoot, signal: stopping, directory: await openHomeFolder(atRoot) };
  const folder = await WorkingFolder.open({ root: atRoot.directory, directory: context.directory });
  const mcp = mcpOfferFor(context, env);
  const secrets = new Secrets([
    ...(await secretsOf(agent.profile, { ...assignment.env, ...env })),
    ...mcp.secrets,
  ]);
  const maxSteps =
    assignment.agent?.maxSteps ?? (session?.isSubAgent ? SUB_AGENT_DEFAULTS.maxSteps : undefined);
  const launch = await launchFor(atRoot, agent, { maxSteps, coordination: mcp.coordination }, env);
  if (signal.aborted) return { status: 'cancelled' };

  const prompt = launch.preamble && !session?.executorSessionId ? `${launch.preamble}\n\n${task}` : task;
  const waits = new ToolWaits(context);
  const write: RunContext['write'] = (entry) => {
    messages?.observe(entry);
    waits.observe(entry);
    // An error can come as a message, but never as a thought or a tool call.
    if (entry.type === 'thought' || entry.type === 'tool_call') gate?.confirm().catch(() => undefined);
    return context.write(entry);
  };
  const transcript = new TranscriptWriter({ write }, secrets);
  const recorder = new TurnRecorder(transcript, () => void budget.look());
  for (const note of [introduce(agent, assignment, launch), ...mcp.warnings]) recorder.note(note);
  transcript.add({ type: 'prompt', text: prompt });

  // On the run's own signal the host would kill it at once. The conversation sends `session/cancel` first.
  const unsignalled = { ...context, signal: new AbortController().signal };
  const conversation = new Conversation({
    context,
    agent: processes.spawn(unsignalled, agent.adapter, launch.args, launch.env),
    launch,
    mcpServers: mcp.servers,
    transcript,
    recorder,
    folder,
    messages,
    waits,
    earlier,
    handshakeTimeoutMs,
  });
  budget.follow({
    usageSoFar: () => recorder.usageWith(conversation.tokens),
    isWaiting: () => waits.isWaitingForSubAgents,
  });
  const ending = await conversation.run(prompt);
  const usage = recorder.finish(conversation.tokens);
  await budget.close();
  // A report often comes with the end of the turn, and work that is finished stands.
  const stop = ending.kind === 'answered' && ending.stopReason === 'cancelled' ? budget.stop : undefined;
  const { facts } = recorder;
  const judged = judgeTurn(ending, facts, agent);
  const hasBeenReached = facts.toolCalls > 0 || Boolean(earlier ?? gate?.isInDoubt);
  const setback = judged && refusalIn(ending, judged, { hasBeenReached, now: Date.now() });
  if (!judged) await gate?.confirm();
  const failure = setback && gate ? await gate.report(setback, judged) : judged;
  const isHeld = typeof failure === 'string';
  if (isHeld) recorder.note(`${judged?.message} ${failure}`);
  if (stop) recorder.note(stop.reason);
  waits.endAll();
  await transcript.close();
  // If this fails, the next lease starts again from the prompt.
  if (stop || isHeld || signal.reason === 'shutdown') await messages?.saveFiles().catch(() => undefined);
  await messages?.close();

  const result = {
    summary: facts.lastMessage,
    usage,
    steps: messages?.steps,
    executorSessionId: conversation.sessionId,
  };
  if (signal.aborted) return { status: 'cancelled', result };
  if (stop) return { ...stoppedBy(stop), result };
  if (isHeld) return { status: 'suspended', result };
  if (maxSteps && launch.appliesLimits && hasUsedItsSteps(ending)) {
    const message = `${agent.title} reached its limit of ${maxSteps} steps. Resume the run to go on.`;
    return { status: 'paused', failure: { reason: 'step_limit', message }, result };
  }
  if (!failure) return { status: 'completed', result };
  // What an agent prints beside the protocol explains a crash, and is mere noise after an answer.
  const output = ending.kind === 'answered' || ending.kind === 'rejected' ? '' : transcript.outputTail;
  return { status: 'failed', failure: { ...failure, ...(output && { output }) }, result };
}

/** Carries out a prompt with a coding agent, over the Agent Client Protocol. */
export function createAcpExecutor(options: AcpExecutorOptions): Executor {
  return async (context) => {
    const { work, agent: definition, session } = context.assignment;
    if (work.kind !== 'prompt') throw new Error(`The acp executor takes prompts, not ${work.kind} work.`);
    // A sub-agent that runs out of time is paused, so that its parent can resume it.
    const signal = session?.isSubAgent
      ? AbortSignal.any([context.signal, context.warnOfTimeout()])
      : context.signal;
    const agent = await selectAgent(definition?.profile ?? options.defaultProfile, options);
    if ('reason' in agent) return { status: 'failed', failure: agent };
    const silence = new SilenceWatch({ ...context, signal });
    return silence.over(() => carryOut(silence.context, agent, work.prompt, options));
  };
}
