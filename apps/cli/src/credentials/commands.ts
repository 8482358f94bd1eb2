import { type Command, Option } from 'commander';
import { JSON_FLAG } from '../support/arguments';
import type { AddOptions } from './add';
import type { PushOptions } from './gitlab';

const CREDENTIAL = ['<credential>', 'its name, its host, or the start of its id'] as const;

export function addCredentialCommands(program: Command): void {
  const credentials = program
    .command('credentials')
    .description('Store the tokens and SSH keys with which runners reach git hosts.');

  credentials
    .command('list', { isDefault: true })
    .description('List the credentials, without their secrets.')
    .option(...JSON_FLAG)
    .action(async (options: { json?: boolean }) => (await import('./manage')).list(options));

  credentials
    .command('add')
    .description('Store a token or an SSH key, read from a hidden prompt, standard input or a file.')
    .argument('<host>', 'such as gitlab.com or git.example.com:8443')
    .option('--name <name>', 'what to call it (default: its host and type)')
    .option('--file <path>', 'read the secret from this file')
    .option(...JSON_FLAG)
    .action(async (host: string, options: AddOptions) => (await import('./add')).add(host, options));

  credentials
    .command('remove')
    .description('Remove a credential.')
    .argument(...CREDENTIAL)
    .option(...JSON_FLAG)
    .action(async (name: string, options: { json?: boolean }) =>
      (await import('./manage')).remove(name, options),
    );

  credentials
    .command('rotate')
    .description(
      'Encrypt every credential under a new key. Another stack than the local one uses its first key.',
    )
    .option(...JSON_FLAG)
    .action(async (options: { json?: boolean }) => (await import('./rotate')).rotate(options));

  credentials
    .command('namespaces')
    .description("List the GitLab namespaces of a token's user.")
    .argument(...CREDENTIAL)
    .option(...JSON_FLAG)
    .action(async (name: string, options: { json?: boolean }) =>
      (await import('./gitlab')).namespaces(name, options),
    );

  credentials
    .command('push-to-gitlab')
    .description("Create a GitLab project, and push a project's repository or folder to it.")
    .argument(...CREDENTIAL)
    .argument('<name>', 'what to call it on GitLab')
    .option('--project <id>', 'the project (default: that of --repo, or "default")')
    .option('--repo <path>', 'the repository whose project it is')
    .option('--namespace <path>', 'a group, by its path or id (default: your own namespace)')
    .addOption(
      new Option('--visibility <level>', 'who may see it')
        .choices(['private', 'internal', 'public'])
        .default('private'),
    )
    .option(...JSON_FLAG)
    .action(async (credential: string, name: string, options: PushOptions) =>
      (await import('./gitlab')).pushToGitLab(credential, name, options),
    );
}
