import type { MusterClient } from '@muster/client';
import type { Task } from '@muster/contracts';
import { withStack } from '../support/connect';
import { print, printJson, say } from '../support/output';
import { addressOf, findTask, scopeOf, type TaskFlags } from './find-task';
import { report, standingOf } from './words';

export interface SettleFlags extends TaskFlags {
  claim?: string;
}

export interface ClaimFlags extends SettleFlags {
  as?: string;
  expiresIn?: string;
}

function change(
  name: string,
  flags: TaskFlags,
  action: (client: MusterClient, task: Task) => Promise<Task>,
): Promise<void> {
  return withStack(async (client, isTemporary) => {
    const task = await findTask(client, name, await scopeOf(client, flags));
    report(await action(client, task), flags.json, isTemporary);
  });
}

export function assign(
  name: string,
  assignee: string | null,
  flags: TaskFlags & { status?: string },
): Promise<void> {
  return change(name, flags, (client, task) =>
    client.assignTask({ ...addressOf(task), assignee, status: flags.status }),
  );
}

/** Only the claim's id goes to standard output, for a script to keep. */
export function claim(name: string, flags: ClaimFlags): Promise<void> {
  return withStack(async (client) => {
    const address = addressOf(await findTask(client, name, await scopeOf(client, flags)));
    const task = await client.claimTask({
      ...address,
      claimant: flags.as,
      expiresIn: flags.expiresIn,
      claimId: flags.claim,
    });
    if (flags.json) return printJson(task);
    say(`${standingOf(task)} Pass this id to --claim before ${task.claimExpiresAt}:`);
    print(task.claimId);
  });
}

export function complete(name: string, summary: string | undefined, flags: SettleFlags): Promise<void> {
  return change(name, flags, (client, task) =>
    client.completeTask({ ...addressOf(task), claimId: flags.claim, summary }),
  );
}

export function fail(name: string, error: string, flags: SettleFlags): Promise<void> {
  return change(name, flags, (client, task) =>
    client.failTask({ ...addressOf(task), claimId: flags.claim, error }),
  );
}

export function cancel(name: string, flags: TaskFlags): Promise<void> {
  return change(name, flags, (client, task) => client.cancelTask(addressOf(task)));
}

export function retry(name: string, flags: TaskFlags): Promise<void> {
  return change(name, flags, (client, task) => client.retryTask(addressOf(task)));
}

export function depend(name: string, dependsOn: string[], flags: TaskFlags): Promise<void> {
  return change(name, flags, (client, task) => client.addTaskDependency({ ...addressOf(task), dependsOn }));
}

export function revise(name: string, comment: string, flags: TaskFlags): Promise<void> {
  return change(name, flags, (client, task) => client.requestChanges({ ...addressOf(task), comment }));
}
