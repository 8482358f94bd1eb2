import { z } from 'zod';
import { uuidSchema } from '../models/common';
import { NOTIFICATION_TYPES, notificationSchema, type NotificationType } from '../models/notification';
import { event, type EventDeclaration } from './declare';

const trigger = z.object({ triggerId: uuidSchema, name: z.string() });

/** Nobody publishes these: history derives them as it appends to the feed. */
const notificationEvents = Object.fromEntries(
  NOTIFICATION_TYPES.map((type) => [type, event(notificationSchema)]),
) as Record<NotificationType, EventDeclaration<typeof notificationSchema>>;

export const triggerEvents = {
  ...notificationEvents,
  /** Runs have been waiting for a full fleet. It comes again only after the fleet has had room. */
  'capacity.short': event(z.object({ slots: z.number(), slotsInUse: z.number() }), 'history'),
  /** A trigger starts nothing: it was feeding itself, is over its hourly limit, or has lost its agent. */
  'trigger.cut_off': event(
    trigger.extend({ cause: z.enum(['loop', 'hourly_limit', 'agent_gone']), reason: z.string() }),
    'history',
  ),
};
