import { type Command, Option } from 'commander';
import { commaList, repeated } from '../support/arguments';

/** The options that say what a schedule or a trigger starts. */
export function withActionOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--command <command>', "a shell command, run in the agent's home folder").conflicts([
        'prompt',
        'plan',
      ]),
    )
    .addOption(new Option('--prompt <text>', 'what an agent should do').conflicts('plan'))
    .option('--plan <file>', 'a plan file, which is read now and stored')
    .option('--agent <id>', 'the agent that it belongs to')
    .option('--timeout <duration>', 'for each run, such as 10m')
    .option('--tags <a,b>', 'tags that the runner must have', commaList)
    .option('--env <NAME=value>', 'an environment variable; may be repeated', repeated);
}
