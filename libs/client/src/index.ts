export { allItems, MusterError, type SignInProof } from '@muster/contracts';
export { closeBrowserSession, openBrowserSession } from './browser-session';
export type { CallOptions } from './call';
export { createClient, type MusterClient } from './client';
export type { FeedOptions } from './feed';
export type { Connection } from './http';
