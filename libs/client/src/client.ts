import {
  type FeedEvent,
  type FeedQuery,
  type InputOf,
  type Operation,
  operations,
  type Operations,
  type OutputOf,
  type TranscriptEntry,
} from '@muster/contracts';
import { call, type CallOptions } from './call';
import { type FeedOptions, followFeed } from './feed';
import type { Connection } from './http';

type Method<Op extends Operation> =
  Record<string, never> extends InputOf<Op>
    ? (input?: InputOf<Op>, options?: CallOptions) => Promise<OutputOf<Op>>
    : (input: InputOf<Op>, options?: CallOptions) => Promise<OutputOf<Op>>;

type OperationMethods = { [Name in keyof Operations]: Method<Operations[Name]> };

export interface MusterClient extends OperationMethods {
  readonly connection: Connection;
  events(query?: FeedQuery, options?: FeedOptions): AsyncGenerator<FeedEvent>;
  /** A run's transcript from the start. With `follow`, it goes on until the run is finished. */
  transcript(
    run: { projectId: string; runId: string; follow?: boolean },
    options?: CallOptions,
  ): AsyncGenerator<TranscriptEntry>;
}

/** A client with one method for each operation of the API. `defaults` apply to every call. */
export function createClient(
  connection: Connection,
  defaults: Pick<CallOptions, 'retryForMs'> = {},
): MusterClient {
  const methods = Object.fromEntries(
    Object.values(operations).map((operation) => [
      operation.name,
      (input: Record<string, unknown> = {}, options?: CallOptions) =>
        call(connection, operation, input, { ...defaults, ...options }),
    ]),
  ) as unknown as OperationMethods;

  return {
    ...methods,
    connection,
    events: (query = {}, options) => followFeed(connection, query, options),
    async *transcript({ projectId, runId, follow = false }, options) {
      let cursor: string | undefined;
      for (;;) {
        const wait = follow ? 20 : 0;
        const page = await methods.getTranscript({ projectId, runId, cursor, limit: 1000, wait }, options);
        yield* page.items;
        if (follow ? page.complete : page.nextCursor === null) return;
        cursor = page.items.at(-1)?.cursor ?? cursor;
      }
    },
  };
}
