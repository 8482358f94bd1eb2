export type { CallOptions } from './call';
export { allItems, createClient, type MusterClient } from './client';
export type { FeedOptions } from './feed';
export type { Connection } from './http';
