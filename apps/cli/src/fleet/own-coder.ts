import { coderSettingsFrom } from '@muster/coder';
import { messageOf } from '@muster/contracts';
import { CoderFleet } from '@muster/fleet';
import { CliError, EXIT } from '../support/exit';

/** The Coder that this shell's variables name. It takes the place of the stack's. */
export function ownCoder(): CoderFleet | undefined {
  try {
    const settings = coderSettingsFrom(process.env);
    return settings && new CoderFleet(settings);
  } catch (error) {
    throw new CliError(messageOf(error), EXIT.badInput);
  }
}
