import { type Executor, type RunContext, Secrets } from '@muster/client/runner';
import { launchOf, type Machine, secretsOf } from '@muster/coding-agents';
import type { AcpProfileName, Agent, Outcome } from '@muster/contracts';
import type { ProcessHost } from '../processes';
import { Conversation } from './conversation';
import { judgeTurn } from './judge-turn';
import { type ReadyAgent, selectAgent } from './select-agent';
import { TranscriptWriter } from './transcript-writer';
import { TurnRecorder } from './turn-recorder';

/** An agent takes seconds to start, and far longer when a busy machine starts many at once. */
const DEFAULT_HANDSHAKE_TIMEOUT_MS = 120_000;

/** Fields of an agent's definition that ACP has no way to pass on. */
const IGNORED_FIELDS = ['provider', 'tools', 'maxSteps', 'maxOutputTokens'] as const;

export interface AcpExecutorOptions extends Machine {
  processes: ProcessHost;
  /** For a run that names no profile. Default: the coding agent that is logged in. */
  defaultProfile?: AcpProfileName;
  handshakeTimeoutMs?: number;
}

function introduce({ title, login }: ReadyAgent, definition: Agent | undefined): string {
  const ignored = IGNORED_FIELDS.filter((field) => definition?.[field] !== undefined);
  const using = `Using ${title}${login ? `, logged in with ${login}` : ''}.`;
  return ignored.length > 0 ? `${using} These settings do not apply to it: ${ignored.join(', ')}.` : using;
}

async function takeTurn(
  context: RunContext,
  agent: ReadyAgent,
  task: string,
  options: AcpExecutorOptions,
): Promise<Outcome> {
  const { processes, env, handshakeTimeoutMs = DEFAULT_HANDSHAKE_TIMEOUT_MS } = options;
  const { assignment, signal } = context;
  const secrets = new Secrets(await secretsOf(agent.profile, { ...assignment.env, ...env }));
  if (signal.aborted) return { status: 'cancelled' };

  const launch = launchOf(agent.profile, assignment.agent ?? {}, env);
  const prompt = launch.preamble ? `${launch.preamble}\n\n${task}` : task;
  const transcript = new TranscriptWriter(context, secrets);
  const recorder = new TurnRecorder(transcript, assignment.agent?.permissions);
  recorder.note(introduce(agent, assignment.agent));
  transcript.add({ type: 'prompt', text: prompt });

  // On the run's own signal the host would kill it at once. The conversation sends `session/cancel` first.
  const unsignalled = { ...context, signal: new AbortController().signal };
  const { ending, tokens } = await new Conversation({
    context,
    agent: processes.spawn(unsignalled, agent.adapter, launch.args, launch.env),
    launch,
    transcript,
    recorder,
    handshakeTimeoutMs,
  }).run(prompt);
  const usage = recorder.finish(tokens);
  await transcript.close();

  const { facts } = recorder;
  const result = { summary: facts.lastMessage, ...(usage && { usage }) };
  if (signal.aborted) return { status: 'cancelled', result };
  const failure = judgeTurn(ending, facts, agent);
  if (!failure) return { status: 'completed', result };
  // What an agent prints beside the protocol explains a crash, and is mere noise after an answer.
  const output = ending.kind === 'answered' || ending.kind === 'rejected' ? '' : transcript.outputTail;
  return { status: 'failed', failure: { ...failure, ...(output && { output }) }, result };
}

/** Carries out a prompt with a coding agent, over the Agent Client Protocol. */
export function createAcpExecutor(options: AcpExecutorOptions): Executor {
  return async (context) => {
    const { work, agent: definition } = context.assignment;
    if (work.kind !== 'prompt') throw new Error(`The acp executor takes prompts, not ${work.kind} work.`);
    const agent = await selectAgent(definition?.profile ?? options.defaultProfile, options);
    return 'reason' in agent
      ? { status: 'failed', failure: agent }
      : takeTurn(context, agent, work.prompt, options);
  };
}
