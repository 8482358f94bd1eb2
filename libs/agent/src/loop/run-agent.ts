import {
  LIMITS,
  type Mail,
  type NewMessage,
  type Outcome,
  type RunResult,
  storableText,
  tailOf,
} from '@muster/contracts';
import { setMaxListeners } from 'node:events';
import { ModelError, MustWait } from '../model/model-error';
import { type Conversation, lastWords, ofRun, PURPOSES, stepsOf, textOf } from '../rules/conversation';
import { type Ending, nextMove } from '../rules/next-move';
import { totalUsage } from '../rules/usage';
import type { AgentRun } from './agent-run';
import { Journal } from './journal';
import { ModelCalls } from './model-calls';
import { ToolCalls } from './tool-calls';

function resultOf({ runId, mask }: AgentRun, conversation: Conversation): RunResult {
  const own = ofRun(conversation, runId);
  const usage = totalUsage(own);
  const summary = tailOf(storableText(mask(lastWords(own))), LIMITS.summary);
  return { summary, steps: stepsOf(conversation), ...(usage && { usage }) };
}

/** Each move adds to the record or ends the run, and the session's steps bound the record. */
async function play(run: AgentRun, journal: Journal): Promise<Ending | { status: 'suspended' }> {
  const { runId, maxSteps, signal, timeUp, transcript } = run;
  const interruption = AbortSignal.any([signal, timeUp]);
  setMaxListeners(0, interruption);
  const tools = new ToolCalls(run, journal, interruption);
  const model = new ModelCalls(run, journal);
  const say = (role: NewMessage['role'], text: string, purpose?: string): Promise<NewMessage> =>
    journal.add({ role, purpose, content: [{ type: 'text', text }] });
  const takeIn = async (mail: Mail[]): Promise<boolean> => {
    for (const { number, text } of mail) {
      await say('user', text, `${PURPOSES.mail}${number}`);
      transcript.add({ type: 'prompt', text });
    }
    return mail.length > 0;
  };

  await tools.closeAbandoned();
  for (;;) {
    if (run.freeze.isFrozen) await tools.holdOpen();
    await run.freeze.thawed();
    signal.throwIfAborted();
    const move = nextMove(journal.messages, { runId, maxSteps, isTimeUp: timeUp.aborted });
    switch (move.kind) {
      case 'add-prompt': {
        const system = journal.messages.findLast(({ role, purpose }) => role === 'system' && !purpose);
        if (!system || textOf(system) !== run.mask(run.systemPrompt)) await say('system', run.systemPrompt);
        await say('user', run.prompt);
        transcript.add({ type: 'prompt', text: run.prompt });
        break;
      }
      case 'ask-model':
        await takeIn(await run.mailbox.check());
        await model.takeStep(interruption, false).catch((error: unknown) => {
          if (!timeUp.aborted) throw error;
        });
        break;
      case 'run-tools':
        if ((await tools.runOpen()) === 'waiting') return { status: 'suspended' };
        break;
      case 'soft-stop':
        await say('user', move.text, move.purpose);
        transcript.add({ type: 'note', text: `Told the agent: ${move.text}` });
        break;
      case 'ask-for-summary':
        try {
          await model.takeStep(signal, true);
          break;
        } catch (error) {
          if (!(error instanceof ModelError || error instanceof MustWait)) throw error;
          transcript.add({ type: 'note', text: `No summary came. ${error.message}` });
          return move.ending;
        }
      case 'end': {
        if (move.canGoOn && (await takeIn(await run.mailbox.read()))) break;
        const objection =
          move.ending.status === 'completed' && run.objectTo?.(lastWords(ofRun(journal.messages, runId)));
        if (!objection || !move.canGoOn) return move.ending;
        await say('user', objection, PURPOSES.objection);
        transcript.add({ type: 'prompt', text: objection });
        break;
      }
    }
  }
}

/** Carries a run on from wherever its record ends, until it ends or must wait for sub-agents, an approval, a budget or its login. */
export async function runAgent(run: AgentRun): Promise<Outcome> {
  const journal = new Journal(run);
  try {
    const ending = await play(run, journal);
    return { ...ending, result: resultOf(run, journal.messages) };
  } catch (error) {
    const result = resultOf(run, journal.messages);
    if (run.signal.aborted) return { status: 'cancelled', result };
    if (error instanceof MustWait) {
      run.transcript.add({ type: 'note', text: error.message });
      return { status: 'suspended', result };
    }
    if (!(error instanceof ModelError)) throw error;
    const message = storableText(run.mask(error.failure.message));
    return { status: 'failed', failure: { ...error.failure, message }, result };
  }
}
