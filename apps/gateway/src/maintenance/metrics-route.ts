import { Bus, request } from '@muster/bus';
import { platformOperations, SERVICES } from '@muster/contracts';
import { formatMetrics, Metrics, METRICS_CONTENT_TYPE } from '@muster/platform';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Access } from '../tokens/access';

const OTHERS = SERVICES.filter((name) => name !== 'gateway');

/** Serves this gateway's metrics, with those of one replica of each other service. */
@Injectable()
export class MetricsRoute implements OnModuleInit {
  private answered = new Set<string>();

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly access: Access,
    private readonly metrics: Metrics,
    private readonly bus: Bus,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    const responses = this.metrics.counter('http_responses_total', 'HTTP responses, by route.', [
      'method',
      'route',
      'status',
    ]);
    server.addHook('onResponse', ({ method, routeOptions }, { statusCode: status }, done) => {
      responses.inc(
        routeOptions.url
          ? { method, route: routeOptions.url, status }
          : { method: 'any', route: 'none', status },
      );
      done();
    });
    this.metrics.gauge('service_up', 'Whether a service answered the last scrape.', ['of'], () =>
      OTHERS.map((of) => ({ of, value: Number(this.answered.has(of)) })),
    );
    server.get(
      '/metrics',
      this.access.guard({ action: 'readMetrics', role: 'viewer' }),
      async (_request, reply) => reply.type(METRICS_CONTENT_TYPE).send(await this.gather()),
    );
  }

  private async gather(): Promise<string> {
    const answers = await Promise.allSettled(
      OTHERS.map((name) => request(this.bus, platformOperations[name].readMetrics, {})),
    );
    this.answered = new Set(OTHERS.filter((_name, index) => answers[index]?.status === 'fulfilled'));
    const readings = answers.flatMap((answer) =>
      answer.status === 'fulfilled' ? [answer.value.metrics] : [],
    );
    return formatMetrics([await this.metrics.read(), ...readings]);
  }
}
