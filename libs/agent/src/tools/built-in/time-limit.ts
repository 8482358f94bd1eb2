import { createContext, Script } from 'node:vm';
import { errorCode } from '../define-tool';

const LIMIT_MS = 1500;

const context = createContext({ work: undefined });
const script = new Script('work()');

/** Runs a model's pattern. A regular expression can backtrack for years, and only the engine can interrupt it. */
export function withinTimeLimit<T>(work: () => T): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: LIMIT_MS }) as T;
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error('The pattern takes too long to match. Use a simpler one, without nested repetition.', {
      cause: error,
    });
  } finally {
    context.work = undefined;
  }
}
