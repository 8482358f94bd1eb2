import { VERSION } from '@muster/contracts';
import { type Attributes, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { parseTraceParent } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { setTimeout as sleep } from 'node:timers/promises';

export type { Attributes };

const FLUSH_LIMIT_MS = 2000;

export interface SpanStart {
  name: string;
  kind: keyof typeof SpanKind;
  /** Default: that of the span under way. */
  service?: string;
  /** A W3C `traceparent`. One that cannot be read begins a new trace. */
  parent?: string;
  attributes?: Attributes;
}

export interface OpenSpan {
  service: string;
  traceparent: string;
  annotate(attributes: Attributes, failure?: string): void;
  end(): void;
}

/** The OpenTelemetry SDK, which reads its settings from the standard variables. One process can be several services. */
export class Tracer {
  private readonly processor = new BatchSpanProcessor(new OTLPTraceExporter());
  private readonly providers = new Map<string, BasicTracerProvider>();

  start({ name, kind, parent, attributes }: SpanStart, service: string): OpenSpan {
    const remote = typeof parent === 'string' && parseTraceParent(parent);
    const context = remote ? trace.setSpanContext(ROOT_CONTEXT, { ...remote, isRemote: true }) : ROOT_CONTEXT;
    const span = this.providerOf(service)
      .getTracer('muster')
      .startSpan(name, { kind: SpanKind[kind], attributes }, context);
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      service,
      traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
      annotate: (more, failure) => {
        span.setAttributes({ ...more, 'error.type': failure });
        if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
      },
      end: () => span.end(),
    };
  }

  /** A collector that is down holds up no shutdown. */
  async flush(): Promise<void> {
    await Promise.race([
      this.processor.forceFlush().catch(() => undefined),
      sleep(FLUSH_LIMIT_MS, undefined, { ref: false }),
    ]);
  }

  private providerOf(service: string): BasicTracerProvider {
    let provider = this.providers.get(service);
    if (!provider) {
      const own = resourceFromAttributes({ 'service.name': `muster-${service}`, 'service.version': VERSION });
      const resource = detectResources({ detectors: [envDetector] }).merge(own);
      provider = new BasicTracerProvider({ resource, spanProcessors: [this.processor] });
      this.providers.set(service, provider);
    }
    return provider;
  }
}
