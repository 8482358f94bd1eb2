import type { Executor } from '@muster/client/runner';
import { fenced, MAX_CORRECTIONS, type Question } from '@muster/contracts';
import { readAnswer, type Reading } from './read-answer';

function instructionsFor({ schema }: Question): string {
  return [
    '## Your answer',
    'You can read, but not change or run anything. End your turn with one JSON object that fits this JSON Schema, and put nothing after it.',
    fenced(JSON.stringify(schema)),
  ].join('\n\n');
}

/** Lets an executor answer questions: it gets the schema, is told of an invalid answer, and gives a valid one or fails. */
export function withQuestions(executor: Executor): Executor {
  return async (context) => {
    const { assignment } = context;
    const { work } = assignment;
    if (work.kind !== 'prompt' || !work.question) return executor(context);
    const { question } = work;
    let latest: Reading | undefined;
    let corrections = 0;

    const outcome = await executor({
      ...context,
      assignment: {
        ...assignment,
        work: { ...work, prompt: `${work.prompt}\n\n${instructionsFor(question)}` },
      },
      objectTo: (message) => {
        latest = readAnswer(question, context.mask(message));
        if ('answer' in latest || corrections++ >= MAX_CORRECTIONS) return undefined;
        return `That answer is not valid:\n\n${fenced(latest.faults.join('\n'))}\n\nGive the whole JSON object again, corrected.`;
      },
    });
    if (outcome.status !== 'completed') return outcome;
    // An executor that cannot be told anything gets one try.
    const reading = latest ?? readAnswer(question, context.mask(outcome.result.summary));
    if ('answer' in reading) return { ...outcome, result: { ...outcome.result, answer: reading.answer } };
    const message = `The agent gave no valid answer. ${reading.faults.join(' ')}`;
    return { ...outcome, status: 'failed', failure: { reason: 'invalid_answer', message } };
  };
}
