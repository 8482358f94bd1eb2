import type { Command } from 'commander';

/** The options with which a command is told its project. */
export function inProject(command: Command): Command {
  return command
    .option('--project <id>', 'the project (default: "default")')
    .option('--repo <path>', 'use the project that "muster run --repo" uses for this repository');
}
