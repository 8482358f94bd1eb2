import { type CallPart, callsOf, type Conversation, isAnswer } from './conversation';
import { canonicalInput } from './tool-input';

/** The call that makes this many identical ones in a row is not run. */
export const REPEAT_LIMIT = 3;

function isSameCall(a: CallPart, b: CallPart): boolean {
  return a.toolName === b.toolName && canonicalInput(a.input) === canonicalInput(b.input);
}

function endsInRepeats(calls: readonly CallPart[], count: number): boolean {
  const [first, ...rest] = calls.slice(-count);
  return first !== undefined && rest.length === count - 1 && rest.every((call) => isSameCall(call, first));
}

/** Whether a call of this run is the third of its kind in a row, or a later one. */
export function isRepeat(run: Conversation, call: CallPart): boolean {
  const calls = run.flatMap(callsOf);
  return endsInRepeats(calls.slice(0, calls.indexOf(call) + 1), REPEAT_LIMIT);
}

/** The call with which the last answer goes on repeating, although the model has been told to stop. */
export function doomedCall(run: Conversation): CallPart | undefined {
  const steps = run.filter(isAnswer).map(callsOf);
  const call = steps.pop()?.[0];
  return call && endsInRepeats([...steps.flat(), call], REPEAT_LIMIT + 1) ? call : undefined;
}
