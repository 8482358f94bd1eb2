import type { ServerEnv, ServerName } from '@muster/local-stack';

/** Somewhere to run the three servers. Each keeps its port for as long as the host lives. */
export interface ServerHost {
  env: ServerEnv;
  /** Aborts, with the reason, when a server fails. */
  failed?: AbortSignal;
  /** Does nothing to a server that runs, and does not wait for it to answer. */
  start(name: ServerName): Promise<void>;
  stop(name: ServerName): Promise<void>;
  /** Deletes the data of a stopped server. */
  erase(name: ServerName): Promise<void>;
  remove(): Promise<void>;
}
