import type { MusterClient } from '@muster/client';
import {
  describeUnknownEvent,
  type EventNotification,
  FEED_TYPES,
  type FeedEvent,
  isAtLeast,
  isNotificationType,
  lineOf,
  type Severity,
} from '@muster/contracts';
import { findStack, withStack } from '../../support/connect';
import { CliError, EXIT } from '../../support/exit';
import { STOP_SIGNALS } from '../../support/following';
import { colors, oneLine, print, printJson, say } from '../../support/output';

export interface EventsFlags {
  follow?: boolean;
  all?: boolean;
  type?: string[];
  severity?: Severity;
  project?: string;
  limit: number;
  types?: boolean;
  json?: boolean;
}

interface Choice {
  projectId?: string;
  type?: string[];
  minSeverity?: Severity;
}

const PAINTS = { info: colors.dim, warning: colors.yellow, critical: colors.red };

function notificationIn({ type, data }: FeedEvent): EventNotification | undefined {
  return isNotificationType(type) ? (data as EventNotification) : undefined;
}

function isChosen({ type, minSeverity }: Choice, event: FeedEvent): boolean {
  const severity = notificationIn(event)?.severity;
  const isGrave = !minSeverity || (severity !== undefined && isAtLeast(severity, minSeverity));
  return isGrave && (type?.includes(event.type) ?? true);
}

function printEvent(event: FeedEvent): void {
  const { severity, message = lineOf(JSON.stringify(event.data), 120) } = notificationIn(event) ?? {};
  // Sweden writes local time in the order of ISO 8601.
  const time = colors.dim(new Date(event.at).toLocaleString('sv-SE'));
  const level = PAINTS[severity ?? 'info']((severity ?? '').padEnd(8));
  print(
    `${time}  ${level}  ${event.type.padEnd(18)}  ${event.projectId ? `[${event.projectId}] ` : ''}${oneLine(message)}`,
  );
}

/** Oldest first. */
async function readLatest(
  client: MusterClient,
  choice: Choice,
  limit: number,
  before?: number,
): Promise<FeedEvent[]> {
  const events: FeedEvent[] = [];
  let cursor: string | null | undefined = before?.toString();
  while (cursor !== null && events.length < limit) {
    const query = { ...choice, type: choice.type?.join(','), limit: limit - events.length };
    const page: { items: FeedEvent[]; nextCursor: string | null } = await client.listEvents({
      ...query,
      cursor,
    });
    events.push(...page.items);
    cursor = page.nextCursor;
  }
  return events.reverse();
}

async function follow(choice: Choice, { limit, json }: EventsFlags): Promise<void> {
  const client = await findStack();
  if (!client) throw new CliError('No stack is running. Start one with "muster up --detach".', EXIT.failed);
  const { projectId } = choice;
  const show = json ? (event: FeedEvent): void => print(JSON.stringify(event)) : printEvent;
  const left = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => left.abort());
  process.stdout.once('error', () => left.abort());

  // The past ends, and the stream begins, at one number, so nothing is missed or shown twice.
  const after = (await readLatest(client, { projectId }, 1))[0]?.seq ?? 0;
  (await readLatest(client, choice, limit, after + 1)).forEach(show);
  for await (const event of client.events({ projectId, after }, { signal: left.signal }))
    if (isChosen(choice, event)) show(event);
}

export async function showEvents(flags: EventsFlags): Promise<void> {
  if (flags.types)
    return flags.json ? printJson({ items: FEED_TYPES }) : print([...FEED_TYPES].sort().join('\n'));
  const { type, project: projectId } = flags;
  const unknown = type?.find((name) => !FEED_TYPES.includes(name));
  if (unknown) throw new CliError(`--type: ${describeUnknownEvent(unknown)}`, EXIT.badInput);
  const choice = { projectId, type, minSeverity: flags.severity ?? (flags.all || type ? undefined : 'info') };
  if (flags.follow) return follow(choice, flags);

  const items = await withStack((client) => readLatest(client, choice, flags.limit));
  if (flags.json) return printJson({ items });
  items.forEach(printEvent);
  if (items.length === 0) say('None so far. "muster events -f" waits for them.');
}
