import { Bus, request } from '@muster/bus';
import {
  hasErrorCode,
  HOOKS_PATH,
  internalOperations,
  MusterError,
  type OutputOf,
  TRIGGER_LIMITS,
} from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { clientAddress, networkOf } from '../http/addresses';
import type { GatewaySettings } from '../settings';
import { RateLimit } from '../tokens/rate-limit';

const REFUSALS_PER_MINUTE = { atOneTrigger: 60, inAll: 600 };
const PASSED_HEADERS = /^(content-type|idempotency-key|webhook-.*|x-hub-signature-256|x-git(hub|lab)-.*)$/;

type HookRequest = FastifyRequest<{ Params: { triggerId: string }; Body: Buffer | undefined }>;

/** The route of incoming webhooks. It takes a signature in place of a token, and the scheduler checks that. */
@Injectable()
export class HookRoute implements OnModuleInit {
  private readonly accepted = new RateLimit(TRIGGER_LIMITS.deliveriesPerMinute);
  /** Counted apart, so that a stranger cannot use up a trigger's allowance. */
  private readonly refused = new RateLimit(REFUSALS_PER_MINUTE.inAll);
  /** One sender serves many triggers, and a wrong secret at one must not shut it out of the others. */
  private readonly refusedAtTrigger = new RateLimit(REFUSALS_PER_MINUTE.atOneTrigger);

  constructor(
    private readonly http: HttpAdapterHost,
    private readonly bus: Bus,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onModuleInit(): void {
    // A scope of its own, in which a body of any type stays the bytes that were signed.
    void this.http.httpAdapter.getInstance<FastifyInstance>().register(async (scope) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', { parseAs: 'buffer' }, async (_request: unknown, body: Buffer) => body);
      scope.post(`${HOOKS_PATH}/:triggerId`, {
        bodyLimit: TRIGGER_LIMITS.bodyBytes,
        onRequest: async (hook: HookRequest) => this.admit(hook),
        handler: async (hook: HookRequest, reply) => {
          const receipt = await this.forward(hook);
          return reply.status(receipt.outcome === 'fired' ? 202 : 200).send(receipt);
        },
      });
    });
  }

  private admit(hook: HookRequest): void {
    const [sender, trigger] = [this.senderOf(hook), triggerOf(hook)];
    const wait = Math.max(
      this.refused.secondsToWait(sender),
      this.refusedAtTrigger.secondsToWait(`${sender} ${trigger}`),
      this.accepted.secondsToWait(trigger),
    );
    if (wait > 0)
      throw new MusterError('rate_limited', `Too many deliveries. Try again in ${wait} s.`, [], wait);
  }

  private async forward(hook: HookRequest): Promise<OutputOf<typeof internalOperations.receiveDelivery>> {
    const passed = Object.entries(hook.headers).filter(([name]) => PASSED_HEADERS.test(name));
    try {
      const receipt = await request(this.bus, internalOperations.receiveDelivery, {
        triggerId: triggerOf(hook),
        headers: Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
        body: hook.body?.toString('base64') ?? '',
      });
      this.accepted.take(triggerOf(hook));
      return receipt;
    } catch (error) {
      if (hasErrorCode(error, 'rate_limited', 'invalid_state')) this.accepted.take(triggerOf(hook));
      if (hasErrorCode(error, 'unauthorized', 'invalid_input')) {
        this.refused.take(this.senderOf(hook));
        this.refusedAtTrigger.take(`${this.senderOf(hook)} ${triggerOf(hook)}`);
      }
      throw error;
    }
  }

  private senderOf({ raw }: HookRequest): string {
    return networkOf(clientAddress(raw, this.settings.MUSTER_TRUSTED_PROXIES));
  }
}

function triggerOf({ params }: HookRequest): string {
  return params.triggerId.toLowerCase();
}
