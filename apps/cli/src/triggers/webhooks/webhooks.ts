import { allItems, type Severity } from '@muster/contracts';
import { withStack } from '../../support/connect';
import { CliError, EXIT } from '../../support/exit';
import { print, printJson, printTable, say } from '../../support/output';
import { readSecret } from '../read-secret';

export interface Flags {
  json?: boolean;
}

export interface AddFlags extends Flags {
  slack?: boolean;
  events?: string[];
  severity?: Severity;
  project?: string;
}

export async function list({ json }: Flags): Promise<void> {
  const items = await withStack((client) => allItems((cursor) => client.listWebhooks({ cursor })));
  if (json) return printJson({ items });
  if (items.length === 0) return say('No webhooks. Add one with "muster webhooks add NAME URL".');
  printTable(
    ['NAME', 'STATE', 'TARGET', 'FORMAT', 'PROJECT', 'EVENTS'],
    items.map(({ name, enabled, target, format, projectId, events, minSeverity }) => [
      name,
      enabled ? 'active' : 'paused',
      target,
      format,
      projectId ?? 'all',
      (events?.join(', ') ?? 'notifications') + (minSeverity === 'info' ? '' : `, from ${minSeverity} up`),
    ]),
  );
}

export async function add(name: string, givenUrl: string, flags: AddFlags): Promise<void> {
  const { events, severity: minSeverity, project: projectId } = flags;
  const url = givenUrl === '-' ? await readSecret(givenUrl) : givenUrl;
  const format = flags.slack ? 'slack' : 'standard';
  const webhook = await withStack((client) =>
    client.createWebhook({ name, url, format, events, minSeverity, projectId }),
  );
  if (flags.json) return printJson(webhook);
  print(`Added "${name}", which sends to ${webhook.target}. Try it with "muster webhooks test ${name}".`);
  if (flags.slack || !webhook.secret) return;
  print(`Secret  ${webhook.secret}`);
  say('The receiver checks signatures with it. It is not shown again.');
}

export async function setEnabled(name: string, enabled: boolean, { json }: Flags): Promise<void> {
  const webhook = await withStack((client) => client.updateWebhook({ name, enabled }));
  if (json) return printJson(webhook);
  print(enabled ? `"${name}" sends again, from now on.` : `"${name}" is paused.`);
}

export async function remove(name: string, { json }: Flags): Promise<void> {
  const answer = await withStack((client) => client.removeWebhook({ name }));
  if (json) return printJson(answer);
  print(`Removed "${name}".`);
}

export async function changeAllowed(
  { add: added = [], drop = [] }: { add?: string[]; drop?: string[] },
  { json }: Flags,
): Promise<void> {
  const allowed = await withStack(async (client) => {
    const { ranges } = await client.getAllowedRanges({});
    const unknown = drop.find((range) => !ranges.includes(range));
    if (unknown)
      throw new CliError(`${unknown} is not on the list. "muster webhooks allow" shows it.`, EXIT.badInput);
    if (added.length + drop.length === 0) return { ranges };
    return client.setAllowedRanges({
      ranges: [...ranges.filter((range) => !drop.includes(range)), ...added],
    });
  });
  if (json) return printJson(allowed);
  print(
    `Webhooks may go to public addresses${allowed.ranges.length > 0 ? `, and to ${allowed.ranges.join(', ')}` : ' only'}.`,
  );
}
