import type { z } from 'zod';
import type { ServiceName } from '../subjects';

export interface EventDeclaration<S extends z.ZodType> {
  data: S;
  /** The producer keeps an event until each of these has committed it. History's make up the feed. */
  consumers: readonly ServiceName[];
}

export function event<S extends z.ZodType>(data: S, ...consumers: ServiceName[]): EventDeclaration<S> {
  return { data, consumers };
}
