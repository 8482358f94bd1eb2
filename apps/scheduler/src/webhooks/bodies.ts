import {
  type EventNotification,
  type FeedEvent,
  isAtLeast,
  isNotificationType,
  type Severity,
  type Webhook,
} from '@muster/contracts';

const SIGNS: Record<Severity, string> = { info: 'ℹ️', warning: '⚠️', critical: '🚨' };
const TEST_MESSAGE = 'This is a test delivery from Muster.';
export const TEST_EVENT = 'webhook.test';

export function isWanted({ projectId, events, format, minSeverity }: Webhook, event: FeedEvent): boolean {
  const { type } = event;
  if (projectId !== null && projectId !== event.projectId) return false;
  if (!isNotificationType(type)) return events?.includes(type) ?? false;
  const isChosen = events?.includes(type) ?? (format !== 'slack' || type !== 'task_completion');
  return isChosen && isAtLeast((event.data as EventNotification).severity, minSeverity);
}

/** Slack reads "<" as the start of a mention or a link, and without `mrkdwn` nothing else is markup. */
function slackBody(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return JSON.stringify({ text: escaped, mrkdwn: false, unfurl_links: false, unfurl_media: false });
}

export function bodyOf(format: Webhook['format'], { at, ...event }: FeedEvent): string {
  if (format === 'standard') return JSON.stringify({ ...event, timestamp: at });
  const { severity, message } = event.data as EventNotification;
  return slackBody(`${SIGNS[severity]} ${event.projectId ? `[${event.projectId}] ` : ''}${message}`);
}

export function testBody(format: Webhook['format'], timestamp: string): string {
  if (format === 'slack') return slackBody(TEST_MESSAGE);
  return JSON.stringify({ type: TEST_EVENT, timestamp, data: { message: TEST_MESSAGE } });
}
