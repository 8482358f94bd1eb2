import { AsyncLocalStorage } from 'node:async_hooks';
import type { Attributes, OpenSpan, SpanStart, Tracer } from './tracer';

let tracer: Tracer | undefined;
const current = new AsyncLocalStorage<OpenSpan>();

/** Without a collector to send to, the SDK is never loaded, and the functions below do nothing. */
export async function startTracing(env: NodeJS.ProcessEnv): Promise<void> {
  const isWanted = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  if (isWanted && env.OTEL_SDK_DISABLED?.toLowerCase() !== 'true')
    tracer ??= new (await import('./tracer')).Tracer();
}

export async function flushTraces(): Promise<void> {
  await tracer?.flush();
}

/** The W3C `traceparent` of the span under way, to send with a message or to store with work that starts later. */
export function currentTrace(): string | undefined {
  return current.getStore()?.traceparent;
}

export function annotate(attributes: Attributes, failure?: string): void {
  current.getStore()?.annotate(attributes, failure);
}

/**
 * Does `work` in a span. It follows `parent`, or else the span under way. With neither it is traced only if it
 * `begins` a trace, so that heartbeats and repair loops make none.
 */
export function traced<T>(start: SpanStart & { begins?: boolean }, work: () => Promise<T>): Promise<T> {
  if (!tracer) return work();
  const outer = current.getStore();
  const parent = start.parent ?? outer?.traceparent;
  if (!parent && !start.begins) return work();
  const span = tracer.start({ ...start, parent }, start.service ?? outer?.service ?? 'runner');
  return current.run(span, async () => {
    try {
      return await work();
    } catch (error) {
      // A message could hold a prompt or a secret, and a collector is often another company's.
      const { code, name } = error as { code?: unknown; name?: unknown };
      span.annotate({}, String(code ?? name));
      throw error;
    } finally {
      span.end();
    }
  });
}
