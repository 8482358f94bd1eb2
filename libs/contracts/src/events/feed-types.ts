import { z } from 'zod';
import { isNotificationType } from '../models/notification';
import { didYouMean } from '../validation';
import { EVENTS, type EventType } from '.';

/** Every type of event that the feed can hold. */
export const FEED_TYPES: readonly string[] = (Object.keys(EVENTS) as EventType[]).filter(
  (type) => isNotificationType(type) || EVENTS[type].consumers.includes('history'),
);

export function describeUnknownEvent(name: string, known: readonly string[] = FEED_TYPES): string {
  return `There is no event "${name}".${didYouMean(name, known) || ' "muster events --types" lists them.'}`;
}

export const feedTypeSchema = z
  .string()
  .max(100)
  .refine((name) => FEED_TYPES.includes(name), { error: ({ input }) => describeUnknownEvent(String(input)) });
