import type { MusterClient } from '@muster/client';
import {
  MusterError,
  type Output,
  parseInput,
  toFault,
  triggerDefinitionSchema,
  triggerFaults,
} from '@muster/contracts';
import { hostname } from 'node:os';
import { actionFieldsOf, type ActionFlags, readPlanFile, requireWork } from '../actions/flags';
import { chosenProject } from '../apply/chosen-project';
import { withStack } from '../support/connect';
import { CliError, EXIT } from '../support/exit';
import { print, printJson, say } from '../support/output';
import { ensureProject } from '../support/project';
import { projectFlag, type ProjectScope, withProject } from '../team/in-project';
import { readSecret } from './read-secret';
import { whenOf, workOf } from './words';

export interface SecretFlags extends ProjectScope {
  secretFile?: string;
}

export interface SetFlags extends ActionFlags {
  on?: string[];
  filter?: string[];
  maxRounds?: number;
  maxPerHour?: number;
}

export interface AddFlags extends SecretFlags, SetFlags {
  webhook?: Output<'createTrigger'>['webhook'];
}

function filterFrom(pairs: string[]): Record<string, string[]> {
  const filter = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, path, value = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!path) throw new CliError('--filter: write PATH=VALUE, such as name=docs/*.', EXIT.badInput);
    filter.set(path, [...(filter.get(path) ?? []), value]);
  }
  return Object.fromEntries(filter);
}

function printDoor(client: MusterClient, { path, secret }: Output<'createTrigger'>): void {
  if (path) print(`URL     ${client.connection.url}${path}`);
  if (!secret) return;
  print(`Secret  ${secret}`);
  say('Give both to the sender. The secret is not shown again.');
}

export async function add(name: string, flags: AddFlags): Promise<void> {
  const { on, webhook, maxRounds, maxPerHour } = flags;
  const filter = flags.filter && filterFrom(flags.filter);
  const secret = flags.secretFile && (await readSecret(flags.secretFile));
  const origin = { hostname: hostname(), directory: process.cwd() };
  requireWork(flags);
  // Before the project is made, so that a refusal leaves nothing behind.
  const fields = { on, webhook, filter, maxRounds, maxPerHour, origin, ...actionFieldsOf(flags) };
  const faults = triggerFaults(parseInput(triggerDefinitionSchema, fields));
  if (faults.length > 0) throw MusterError.fromFaults(faults.map(toFault));
  const chosen = await chosenProject(flags);

  await withStack(async (client, isTemporary) => {
    const draft = await readPlanFile(client, flags);
    const { projectId, repository } = draft ?? chosen;
    await ensureProject(client, projectId, repository);
    const trigger = await client.createTrigger({ ...fields, projectId, name, secret, plan: draft?.plan });
    if (isTemporary) say('It fires only while Muster is up. Run "muster up --detach".');
    if (flags.json) return printJson(trigger);
    print(`Added "${name}". It fires on ${whenOf(trigger)}.`);
    printDoor(client, trigger);
  });
}

export async function set(name: string, flags: SetFlags): Promise<void> {
  const { on, maxRounds, maxPerHour } = flags;
  const filter = flags.filter && filterFrom(flags.filter);
  const fields = { on, filter, maxRounds, maxPerHour, ...actionFieldsOf(flags) };
  if (flags.plan === undefined && Object.values(fields).every((value) => value === undefined))
    throw new CliError('Say what to change. "muster triggers set --help" lists the options.', EXIT.badInput);
  await withProject(flags, async (client, projectId) => {
    const plan = (await readPlanFile(client, { ...flags, project: projectId }))?.plan;
    const trigger = await client.updateTrigger({ ...fields, projectId, name, plan });
    if (flags.json) return printJson(trigger);
    print(`Changed "${name}". On ${whenOf(trigger)}, it starts ${workOf(trigger, 200)}`);
    if (!trigger.enabled) say(`It is paused. Run "muster triggers resume ${name}${projectFlag(projectId)}".`);
  });
}

export async function replaceSecret(name: string, flags: SecretFlags): Promise<void> {
  const secret = flags.secretFile && (await readSecret(flags.secretFile));
  await withProject(flags, async (client, projectId) => {
    const trigger = await client.replaceTriggerSecret({ projectId, name, secret });
    if (flags.json) return printJson(trigger);
    print(`"${name}" has a new secret, and takes no other.`);
    printDoor(client, trigger);
  });
}
