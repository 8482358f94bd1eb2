import type { ServiceName } from '@muster/contracts';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { AggregatorRegistry, Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.002, 0.01, 0.05, 0.25, 1, 5, 30];
const READ_TIMEOUT_MS = 2000;

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** A value, and its labels in the other fields. */
export type Sample = { value: number } & Record<string, string | number>;

/** What one replica of a service tells Prometheus. Every name begins with `muster_`. */
export class Metrics {
  private readonly registry = new Registry();
  readonly operations = this.counter('operations_total', 'Requests answered, by how they ended.', [
    'operation',
    'outcome',
  ]);
  readonly operationSeconds = this.histogram('operation_seconds', 'Time to answer a request.', ['operation']);
  readonly eventDelay = this.histogram(
    'event_delay_seconds',
    'From the making of an event until this service has taken it in.',
    [],
  );

  constructor(private readonly service: ServiceName) {}

  counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `muster_${name}`, help, labelNames, registers: [this.registry] });
  }

  /** Read at each scrape. While that fails or hangs it has no value, and the other metrics are still served. */
  gauge(name: string, help: string, labelNames: string[], read: () => Sample[] | Promise<Sample[]>): void {
    new Gauge({
      name: `muster_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const late = sleep(READ_TIMEOUT_MS, [], { ref: false });
        const samples = await Promise.race([Promise.resolve(read()).catch(() => []), late]);
        this.reset();
        if (labelNames.length === 0) this.remove({});
        for (const { value, ...labels } of samples) this.set(labels, value);
      },
    });
  }

  /** For `formatMetrics`. The labels keep one replica's counters from being taken for another's. */
  async read(): Promise<object[]> {
    const own = { service: this.service, replica: `${hostname()}:${process.pid}` };
    return (await this.registry.getMetricsAsJSON()).map((metric) => ({
      ...metric,
      values: metric.values.map((sample) => ({ ...sample, labels: { ...sample.labels, ...own } })),
    }));
  }

  private histogram<Label extends string>(name: string, help: string, labelNames: Label[]): Histogram<Label> {
    return new Histogram({
      name: `muster_${name}`,
      help,
      labelNames,
      buckets: SECONDS,
      registers: [this.registry],
    });
  }
}

/** Prometheus's text format, of what one or more services have given from `Metrics.read`. */
export function formatMetrics(readings: object[][]): Promise<string> {
  return AggregatorRegistry.aggregate(readings).metrics();
}
