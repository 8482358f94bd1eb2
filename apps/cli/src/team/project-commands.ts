import type { Command } from 'commander';
import { JSON_FLAG, wholeNumber } from '../support/arguments';
import type { ProjectSettingFlags } from './projects';

const ID = ['<project>', 'its id'] as const;
const STATUS_COMMANDS = [
  ['pause', 'paused', 'Start nothing new in a project. Work under way goes on.'],
  ['resume', 'active', 'Make a paused or archived project active again.'],
  ['archive', 'archived', 'Make a project read-only.'],
] as const;

function withSettings(command: Command): Command {
  return command
    .option('--name <name>', 'what it is called')
    .option('--description <text>', 'what it is for')
    .option('--workers <n>', 'how many agents may work at once, or "unlimited"', (text) =>
      text === 'unlimited' ? text : wholeNumber(1, 100_000)(text),
    )
    .option('--folder <path>', "without a repository: where it works, inside a runner's project directory")
    .option('--repo <path>', 'its git repository, by path or URL')
    .option('--branch <name>', "where its plans start (default: the repository's HEAD)")
    .option(...JSON_FLAG);
}

export function addProjectCommands(program: Command): void {
  const projects = program.command('projects').description('List, create and change projects.');

  projects
    .command('show', { isDefault: true })
    .alias('list')
    .description('List the projects, or show one.')
    .argument('[project]', 'its id')
    .option(...JSON_FLAG)
    .action(async (id: string | undefined, flags: ProjectSettingFlags) =>
      (await import('./projects')).showProjects(id, flags),
    );

  withSettings(projects.command('create'))
    .description('Create a project. Three agents may work in it at once, unless you say otherwise.')
    .argument(...ID)
    .action(async (id: string, flags: ProjectSettingFlags) =>
      (await import('./projects')).createProject(id, flags),
    );

  withSettings(projects.command('set'))
    .description("Change a project's settings.")
    .argument(...ID)
    .option('--no-repo', 'work without a repository')
    .action(async (id: string, flags: ProjectSettingFlags) =>
      (await import('./projects')).setProject(id, flags),
    );

  for (const [name, status, description] of STATUS_COMMANDS) {
    projects
      .command(name)
      .description(description)
      .argument(...ID)
      .option(...JSON_FLAG)
      .action(async (id: string, flags: ProjectSettingFlags) =>
        (await import('./projects')).setStatus(id, status, flags),
      );
  }
}
