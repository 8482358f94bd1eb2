import { type Command, Option } from 'commander';
import { commaList, JSON_FLAG, repeated, wholeNumber } from '../support/arguments';
import type { AddFlags } from './add';
import type { AttachFlags } from './attach/attach';
import type { ClaimFlags, SettleFlags } from './change';
import type { TaskFlags } from './find-task';
import type { ListFlags } from './show';

/** A command that acts on one task. */
function onTask(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument('<task>', 'its key, or the start of its id')
    .option('--project <id>', 'look for it in this project only')
    .option('--plan <id>', 'look for it in this plan only')
    .option(...JSON_FLAG);
}

function inProject(parent: Command, name: string, description: string, isDefault = false): Command {
  return parent
    .command(name, { isDefault })
    .description(description)
    .option('--project <id>', 'default: the project of --repo, or else default')
    .option('--repo <path>', 'the project of this git repository')
    .option(...JSON_FLAG);
}

function addPoolCommands(tasks: Command): void {
  inProject(tasks, 'list', "List a project's tasks.", true)
    .option('--plan <id>', "only this plan's")
    .option('--status <status>', 'such as available, in-progress or failed')
    .option('--assignee <agent>', "only this agent's")
    .option('--parent <task>', 'only its subtasks')
    .option('--available', 'only those that can be claimed, the most pressing first')
    .option('--limit <n>', 'how many to list', wholeNumber(1, 1000), 100)
    .option('--cursor <cursor>', 'go on from an earlier list')
    .action(async (flags: ListFlags) => (await import('./show')).list(flags));

  inProject(tasks, 'add', 'Add a task. With no command, prompt or assignee, it waits to be claimed.')
    .argument('<title>')
    .addOption(new Option('--command <command>', 'a shell command to run').conflicts('prompt'))
    .option('--prompt <text>', 'what an agent should do')
    .option('--assignee <agent>', 'the agent that starts on it, or "auto" to let Muster choose')
    .option('--scope <area>', 'with a prompt and no assignee: an agent with this scope is chosen')
    .option('--capabilities <names>', 'likewise: one with these capabilities, with commas', commaList)
    .option('--discuss <agents>', 'these agree on an approach first, with commas', commaList)
    .option('--key <key>', 'a name to call it by')
    .option('--description <text>')
    .option('--context <text>', 'anything else that whoever does it should know')
    .option('--file <path>', 'a relevant file; may be repeated', repeated)
    .option('--verify <command>', 'a check that must exit 0; may be repeated', repeated)
    .option('--acceptance <criterion>', 'what a reviewer holds the work to; may be repeated', repeated)
    .option('--reviews <n>', 'how many rejections fail it (default: 3)', wholeNumber(1, 10))
    .option('--triage', 'instead of failing, it is resumed, retried, reassigned or taken to a person')
    .option('--depends-on <tasks>', 'tasks that must be completed first, with commas', commaList)
    .option('--parent <task>', 'the task that finishes after this one')
    .option('--plan <id>', 'add it to this running plan, and not to the pool')
    .option('--priority <priority>', 'low, normal, high, urgent or a number')
    .addOption(new Option('--urgency <urgency>').choices(['normal', 'urgent', 'critical']))
    .addOption(new Option('--approval <when>', 'ask a person').choices(['before', 'before-merge']))
    .option('--timeout <duration>', 'for the work, and again for its checks')
    .option('--retries <n>', 'attempts after the first', wholeNumber(0, 100))
    .action(async (title: string, flags: AddFlags) => (await import('./add')).add(title, flags));

  onTask(tasks, 'show', 'Show a task, with its context and result.').action(
    async (task: string, flags: TaskFlags) => (await import('./show')).show(task, flags),
  );
}

function addChangeCommands(tasks: Command): void {
  const change = (): Promise<typeof import('./change')> => import('./change');
  const claimFlag = ['--claim <id>', 'the id that "muster tasks claim" gave'] as const;

  onTask(tasks, 'assign', 'Give a task to an agent, which starts on it. Any attempt under way is stopped.')
    .argument('<agent>', 'its id, or "auto" to let Muster choose')
    .option('--status <status>', 'open keeps it for the agent without starting it')
    .action(async (task: string, agent: string, flags: TaskFlags & { status?: string }) =>
      (await change()).assign(task, agent, flags),
    );
  onTask(tasks, 'unassign', 'Stop the work on a task, or end its claim, and put it back in the pool.').action(
    async (task: string, flags: TaskFlags) =>
      (await change()).assign(task, null, { ...flags, status: 'open' }),
  );
  onTask(tasks, 'claim', "Take an available task, and print the claim's id.")
    .option('--as <name>', "who takes it (default: your token's name)")
    .option('--expires-in <duration>', 'when it returns to the pool (default: 15m)')
    .option('--claim <id>', 'renew this claim')
    .action(async (task: string, flags: ClaimFlags) => (await change()).claim(task, flags));
  onTask(tasks, 'complete', 'Say that the work is done. A task with checks is completed once they pass.')
    .argument('[summary]', 'what was done')
    .option(...claimFlag)
    .action(async (task: string, summary: string | undefined, flags: SettleFlags) =>
      (await change()).complete(task, summary, flags),
    );
  onTask(tasks, 'fail', 'Give a task up as failed.')
    .argument('<reason>')
    .option(...claimFlag)
    .action(async (task: string, reason: string, flags: SettleFlags) =>
      (await change()).fail(task, reason, flags),
    );
  onTask(tasks, 'cancel', 'Stop one task and cancel it.').action(async (task: string, flags: TaskFlags) =>
    (await change()).cancel(task, flags),
  );
  onTask(tasks, 'retry', 'Start a failed, cancelled or attached task again.').action(
    async (task: string, flags: TaskFlags) => (await change()).retry(task, flags),
  );
  onTask(tasks, 'revise', "Send a task's work back to its agent. A completed task gets a follow-up.")
    .argument('<comment>', 'what to change')
    .action(async (task: string, comment: string, flags: TaskFlags) =>
      (await change()).revise(task, comment, flags),
    );
  onTask(tasks, 'depend', 'Make a task wait for others of its plan or pool.')
    .argument('<others...>')
    .action(async (task: string, others: string[], flags: TaskFlags) =>
      (await change()).depend(task, others, flags),
    );
}

export function addTaskCommands(program: Command): void {
  const tasks = program.command('tasks').description('List, add, assign and claim tasks.');
  addPoolCommands(tasks);
  addChangeCommands(tasks);

  onTask(
    program,
    'why',
    'Explain a task: what blocks it, why this agent, why it was retried, what it cost.',
  ).action(async (task: string, flags: TaskFlags) => (await import('./why')).why(task, flags));
  onTask(program, 'attach', 'Pause a task and work on it yourself. Leaving hands it back to its checks.')
    .argument('[command...]', 'after "--", a program to run there in place of the conversation or your shell')
    .option('--shell', "open your shell, even if the agent's conversation could be resumed")
    .option('--keep', 'leave it paused afterwards')
    .option('--detach', 'do not wait for its checks')
    .action(async (task: string, command: string[], flags: AttachFlags) =>
      (await import('./attach/attach')).attach(task, command, flags),
    );
}
