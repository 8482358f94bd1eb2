import { didYouMean } from '@muster/contracts';
import { CliError, EXIT } from '../support/exit';

const folded = (name: string): string => name.replace(/^can(?=[A-Z_-])|[_-]/g, '').toLowerCase();

/** `canRunCommands` as `run-commands`. */
export function asFlagValue(name: string): string {
  return name
    .replace(/^can(?=[A-Z])/, '')
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, '-')
    .toLowerCase();
}

/** The names that were meant, whether they were typed as on the command line or as in a file. */
export function namesMeant<Name extends string>(
  given: string[],
  names: readonly Name[],
  place: string,
): Name[] {
  return given.map((text) => {
    const name = names.find((candidate) => folded(candidate) === folded(text));
    if (name) return name;
    const choices = names.map(asFlagValue);
    throw new CliError(
      `${place}: "${text}" is not known.${didYouMean(text, choices) || ` Use ${choices.join(', ')}.`}`,
      EXIT.badInput,
    );
  });
}
