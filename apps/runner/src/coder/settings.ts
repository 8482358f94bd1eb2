import { type Coder, CODER_VARIABLES, coderSettingsFrom, openCoder } from '@muster/coder';
import { messageOf, MusterError } from '@muster/contracts';

/** Splits Coder's login off a runner's environment, so that nothing which is given `env` can pass it on to a task. */
export function takeCoder(all: NodeJS.ProcessEnv): { coder: Coder | undefined; env: NodeJS.ProcessEnv } {
  const withheld = new Set<string>(CODER_VARIABLES);
  const env = Object.fromEntries(Object.entries(all).filter(([name]) => !withheld.has(name)));
  try {
    const settings = coderSettingsFrom(all);
    return { coder: settings && openCoder(settings), env };
  } catch (error) {
    throw new MusterError('invalid_input', messageOf(error));
  }
}
