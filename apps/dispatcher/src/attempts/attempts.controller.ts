import { OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { AttemptsService } from './attempts.service';
import { FOLLOWED_EVENTS, type FollowedEvent } from './followed-events';

@Controller()
export class AttemptsController {
  constructor(private readonly attempts: AttemptsService) {}

  @OnEvents(...FOLLOWED_EVENTS)
  follow(tx: Transaction, events: FollowedEvent[]): Promise<void> {
    return this.attempts.follow(tx, events);
  }
}
