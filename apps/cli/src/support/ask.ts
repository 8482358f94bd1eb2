import { isCancel, select } from '@clack/prompts';

/** Whether a person can be asked. Questions go to standard error, so they work beside `--json`. */
export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Asks for one of several choices, given as `{value: label}`. Ctrl-C gives undefined. */
export async function choose<Choice extends string>(
  message: string,
  choices: Record<Choice, string>,
): Promise<Choice | undefined> {
  const options = Object.entries<string>(choices).map(([value, label]) => ({ value, label }));
  const answer = await select({ message, options, output: process.stderr });
  return isCancel(answer) ? undefined : (answer as Choice);
}

export async function confirm(message: string): Promise<boolean> {
  return (await choose(message, { yes: 'Yes', no: 'No' })) === 'yes';
}
