import { type FeedEvent, type FeedQuery, hasErrorCode, MusterError } from '@muster/contracts';
import { createParser } from 'eventsource-parser';
import { type Connection, queryString, send, sleep, unreachable } from './http';

const RECONNECT_MS = 500;
/** The gateway sends a comment every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 45_000;

export interface FeedOptions {
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** Called at each connection. No event from this moment on is missed. */
  onConnect?: () => void;
  /** Called each time the connection fails. The feed tries again by itself. */
  onDisconnect?: (error: MusterError) => void;
}

/** Follows the event feed, reconnecting without end and with no gap or repeat. */
export async function* followFeed(
  connection: Connection,
  query: FeedQuery,
  { signal, onConnect, onDisconnect }: FeedOptions = {},
): AsyncGenerator<FeedEvent> {
  let after = query.after;
  while (!signal?.aborted) {
    const hangUp = new AbortController();
    const abort = (): void => hangUp.abort();
    signal?.addEventListener('abort', abort);
    let silence = setTimeout(abort, SILENCE_MS);
    let pauseMs = RECONNECT_MS;
    try {
      const path = `/api/events${queryString({ ...query, after })}`;
      const response = await send(connection, { method: 'GET', path, signal: hangUp.signal });
      after ??= Number(response.headers.get('muster-feed-position'));
      onConnect?.();
      const events: FeedEvent[] = [];
      const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data) as FeedEvent) });
      // Safari cannot iterate over a stream.
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader?.read(); chunk?.done === false; chunk = await reader?.read()) {
        clearTimeout(silence);
        parser.feed(chunk.value);
        for (const event of events.splice(0)) {
          after = event.seq;
          yield event;
        }
        silence = setTimeout(abort, SILENCE_MS);
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (hasErrorCode(error, 'rate_limited')) pauseMs = (error.retryAfterSeconds ?? 1) * 1000;
      else if (error instanceof MusterError && error.code !== 'unavailable') throw error;
      onDisconnect?.(error instanceof MusterError ? error : unreachable(connection, error));
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener('abort', abort);
      abort();
    }
    await sleep(pauseMs, signal);
  }
}
