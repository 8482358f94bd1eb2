import { Bus, request } from '@muster/bus';
import { messageOf, platformOperations, type Readiness, type ServiceName, SERVICES } from '@muster/contracts';
import { Health } from '@muster/platform';
import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

const ANSWER_TIMEOUT_MS = 3000;

/** These need no token, so they name what is wrong and leave the details to the logs. */
@Controller()
export class ProbesController {
  constructor(
    private readonly health: Health,
    private readonly bus: Bus,
  ) {}

  @Get('healthz')
  isAlive(): { status: 'ok' } {
    return { status: 'ok' };
  }

  @Get('readyz')
  async isReady(@Res({ passthrough: true }) reply: FastifyReply): Promise<Readiness> {
    const verdicts = await Promise.all(
      SERVICES.map(async (name) => [name, await this.verdictOn(name)] as const),
    );
    const ready = verdicts.every(([, verdict]) => verdict === 'ok');
    void reply.status(ready ? 200 : 503);
    return { ready, checks: Object.fromEntries(verdicts) };
  }

  private async verdictOn(service: ServiceName): Promise<string> {
    try {
      const { ready, checks } = await (service === 'gateway'
        ? this.health.readiness()
        : request(
            this.bus,
            platformOperations[service].checkReadiness,
            {},
            { timeoutMs: ANSWER_TIMEOUT_MS },
          ));
      return ready
        ? 'ok'
        : `not ready: ${Object.keys(checks)
            .filter((name) => checks[name] !== 'ok')
            .join(', ')}`;
    } catch (error) {
      return messageOf(error);
    }
  }
}
