import { lineOf, type MusterEvent, type NotificationType } from '@muster/contracts';
import { createHash } from 'node:crypto';
import type { FeedEntry } from '../feed/feed.repository';
import { type Notice, NOTICES } from './notices';

const MESSAGE_LENGTH = 500;

/** A UUID (version 8) that follows from the text. */
function idOf(text: string): string {
  const hex = createHash('sha256').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

function notificationOf(cause: MusterEvent, notice: Notice): MusterEvent<NotificationType> {
  const { projectId, planId, runId, at } = cause;
  const { type, severity, metadata } = notice;
  const data = {
    event_type: type,
    severity,
    timestamp: at,
    agent_id: notice.agentId ?? null,
    task_id: notice.taskId ?? null,
    message: lineOf(notice.message, MESSAGE_LENGTH),
    metadata,
  };
  return { id: idOf(`${type} ${notice.key ?? cause.id}`), type, at, projectId, planId, runId, data };
}

/** The events, each followed by the notification that it brings about. The same news always gets the same id. */
export function withNotifications(events: MusterEvent[]): FeedEntry[] {
  const entries: FeedEntry[] = [];
  const told = new Set<string>();
  for (const event of events) {
    entries.push({ event });
    const notice = (NOTICES[event.type] as ((event: MusterEvent) => Notice | undefined) | undefined)?.(event);
    const notification = notice && notificationOf(event, notice);
    if (!notification || told.has(notification.id)) continue;
    told.add(notification.id);
    entries.push({ event: notification, onceId: notification.id });
  }
  return entries;
}
