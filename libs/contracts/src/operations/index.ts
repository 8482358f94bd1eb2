import { maintenanceOperations } from './maintenance';
import type { RoutedOperation } from './operation';
import { planOperations } from './plans';
import { projectOperations } from './projects';
import { runOperations } from './runs';

export * from './internal';
export * from './maintenance';
export * from './operation';
export * from './runner-protocol';

/** The HTTP API. The gateway's routes, the OpenAPI document and the client's methods come from it. */
export const operations = {
  ...projectOperations,
  ...planOperations,
  ...runOperations,
  ...maintenanceOperations,
} satisfies Record<string, RoutedOperation>;
export type Operations = typeof operations;
