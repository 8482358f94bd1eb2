import { z } from 'zod';
import { timestampSchema } from './common';

export const NOTIFICATION_TYPES = [
  'agent_failure',
  'task_completion',
  'capacity_warning',
  'agent_connected',
  'agent_disconnected',
  'approval_waiting',
  'budget_warning',
  'budget_reached',
  'login_held',
  'login_refused',
  'discussion_deadlocked',
  'plan_finished',
  'firing_skipped',
  'schedule_paused',
  'trigger_cut_off',
] as const;
export type NotificationType = (typeof NOTIFICATION_TYPES)[number];

export function isNotificationType(type: string): type is NotificationType {
  return (NOTIFICATION_TYPES as readonly string[]).includes(type);
}

/** From the least to the most grave. */
export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(least);
}

/** In snake_case, like the fleet's other shapes. */
export const notificationSchema = z.object({
  event_type: z.enum(NOTIFICATION_TYPES),
  severity: z.enum(SEVERITIES),
  timestamp: timestampSchema,
  agent_id: z.string().nullable(),
  task_id: z.string().nullable(),
  message: z.string(),
  metadata: z.record(z.string(), z.unknown()),
});
export type EventNotification = z.infer<typeof notificationSchema>;
