import { operations, type Output } from '@muster/contracts';
import { Handles, SETTINGS } from '@muster/platform';
import { Controller, Inject } from '@nestjs/common';
import type { GatewaySettings } from '../settings';

@Controller()
export class JoinController {
  constructor(@Inject(SETTINGS) private readonly settings: GatewaySettings) {}

  @Handles(operations.joinRunners)
  join(): Output<'joinRunners'> {
    return { natsUrl: this.settings.MUSTER_RUNNER_NATS_URL };
  }
}
