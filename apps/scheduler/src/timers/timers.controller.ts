import type { MusterEvent } from '@muster/contracts';
import { OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { TimersService } from './timers.service';

@Controller()
export class TimersController {
  constructor(private readonly timers: TimersService) {}

  @OnEvents('timer.wanted')
  set(tx: Transaction, events: MusterEvent<'timer.wanted'>[]): Promise<void> {
    return this.timers.set(
      tx,
      events.map(({ data }) => data),
    );
  }
}
