export { allItems, MusterError } from '@muster/contracts';
export type { CallOptions } from './call';
export { createClient, type MusterClient } from './client';
export type { FeedOptions } from './feed';
export type { Connection } from './http';
