import type { DetectedAgent } from '@muster/coding-agents';
import { type Failure, headOf } from '@muster/contracts';
import type { Exit } from '../processes';
import { type ErrorReason, readsAsError, reasonOfError } from './error-signs';

export const AUTH_REQUIRED_CODE = -32000;
const QUOTE_LENGTH = 500;

/** How the exchange with the agent came to an end. */
export type Ending =
  | { kind: 'answered'; stopReason: string }
  /** `details` is the error's data as JSON. */
  | { kind: 'rejected'; code: number; message: string; details: string }
  | { kind: 'closed'; wasPrompted: boolean; exit: Exit }
  | { kind: 'silent'; seconds: number }
  | { kind: 'garbled'; fault: string }
  | { kind: 'unresumable'; cause: string }
  | { kind: 'unstartable'; cause: string };

export interface TurnFacts {
  lastMessage: string;
  /** No tool call began after the last message. */
  hasSpokenLast: boolean;
  toolCalls: number;
  /** The adapter signalled that the last message is an error. */
  hasFlaggedError: boolean;
  /** The last message was a new try at a broken answer, and did not come whole either. */
  isRetrying: boolean;
  /** Why its last tool call was denied, if it was. */
  lastDenial?: string;
}

type Agent = Pick<DetectedAgent, 'title' | 'loginHint' | 'installCommand'>;

function failure(reason: ErrorReason, { title, loginHint }: Agent, quote: string): Failure {
  const [what, advice] = {
    no_credit: ['has no credit left', 'Add some to its account.'],
    usage_limit: ['hit a usage limit', 'Running fewer agents at once may help.'],
    not_logged_in: ['is not logged in on this runner, or its login was refused', loginHint],
    refusal: ['refused the task', 'Reword the prompt.'],
    token_limit: ['ran out of tokens or steps', 'Split the task into smaller ones.'],
    stream_cut: ['was cut off before it had finished', 'Retry the task.'],
    agent_unavailable: [
      'got no answer from its model',
      "Check the network and the provider's status, and retry.",
    ],
    agent_error: ['failed', "See the run's transcript."],
  }[reason];
  const said = quote ? ` (${headOf(quote.replaceAll(/\s+/g, ' '), QUOTE_LENGTH)})` : '';
  return { reason, message: `${title} ${what}${said}. ${advice}` };
}

function judgeEndOfTurn(facts: TurnFacts, agent: Agent): Failure | undefined {
  const { lastMessage, hasSpokenLast, toolCalls, hasFlaggedError, isRetrying } = facts;
  if (hasFlaggedError || readsAsError(lastMessage))
    return failure(reasonOfError(lastMessage), agent, lastMessage);
  if (isRetrying) return failure('stream_cut', agent, "every try at the model's answer broke off");
  if (hasSpokenLast) return undefined;
  // Some agents end their turn as usual when the model's answer to a tool's result is blocked or lost.
  const what =
    toolCalls > 0
      ? 'stopped after a tool call, without a last word'
      : 'ended its turn without a word or an action';
  return { reason: 'empty_turn', message: `${agent.title} ${what}. Retry the task, or reword the prompt.` };
}

function judgeAnswer(stopReason: string, facts: TurnFacts, agent: Agent): Failure | undefined {
  if (facts.lastDenial && !facts.hasSpokenLast) {
    const message = `${agent.title} gave up when a tool call was denied. ${facts.lastDenial} Allow it, or reword the prompt.`;
    return { reason: 'agent_error', message };
  }
  switch (stopReason) {
    case 'end_turn':
      return judgeEndOfTurn(facts, agent);
    case 'refusal':
      return failure('refusal', agent, facts.lastMessage);
    case 'max_tokens':
    case 'max_turn_requests':
      return failure('token_limit', agent, stopReason);
    default:
      return failure('agent_error', agent, `it stopped for the reason "${stopReason}"`);
  }
}

/** Claude Code reports its limit on turns as an error, although the protocol has a reason for it. */
export function hasUsedItsSteps(ending: Ending): boolean {
  if (ending.kind === 'answered') return ending.stopReason === 'max_turn_requests';
  return ending.kind === 'rejected' && /maximum number of turns|error_max_turns/i.test(ending.message);
}

/** Why the turn failed. Only a turn that the agent ended itself, with a message that is no error, has not. */
export function judgeTurn(ending: Ending, facts: TurnFacts, agent: Agent): Failure | undefined {
  const reinstall = `See its output, or install the version that Muster knows: ${agent.installCommand}`;
  switch (ending.kind) {
    case 'answered':
      return judgeAnswer(ending.stopReason, facts, agent);
    case 'rejected': {
      const { code, message, details } = ending;
      const quote = message.replace(/^Internal error:? ?/, '') || details;
      // Gemini CLI gives the model's HTTP status as the code, and 500 when it has none.
      const status = code > 0 && code !== 500 ? code : '';
      const reason =
        code === AUTH_REQUIRED_CODE ? 'not_logged_in' : reasonOfError(`${status} ${message} ${details}`);
      return failure(reason, agent, quote);
    }
    case 'closed': {
      const { exitCode, signal } = ending.exit;
      const how = signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
      if (ending.wasPrompted) return failure('stream_cut', agent, `its process ${how}`);
      return {
        reason: 'agent_unavailable',
        message: `${agent.title} ${how} before it took the prompt. ${reinstall}`,
      };
    }
    case 'silent':
      return {
        reason: 'agent_unavailable',
        message: `${agent.title} did not open a session within ${ending.seconds} s. ${reinstall}`,
      };
    case 'garbled':
      return {
        reason: 'agent_error',
        message: `${agent.title} does not speak ACP: ${ending.fault}. ${reinstall}`,
      };
    case 'unresumable':
      return {
        reason: 'agent_error',
        message: `${agent.title} cannot resume its conversation (${headOf(ending.cause, QUOTE_LENGTH)}). Start a new run.`,
      };
    case 'unstartable':
      return {
        reason: 'spawn_failed',
        message: `${agent.title} could not be started (${ending.cause}). Check that its adapter and the task's folder exist.`,
      };
  }
}
