import {
  type Empty,
  internalOperations,
  type MusterEvent,
  type Mail,
  runnerProtocol,
  type Verdict,
} from '@muster/contracts';
import { Handles, OnEvents, type Transaction } from '@muster/platform';
import { Controller } from '@nestjs/common';

@Controller()
export class PermissionsController {
  @Handles(runnerProtocol.requestPermission)
  request(): Verdict {
    return { status: 'denied', reason: 'This is outside your permissions.' };
  }

  @Handles(internalOperations.checkPermission)
  check(): Verdict {
    return { status: 'allowed' };
  }

  @Handles(runnerProtocol.stopAsking)
  stopAsking(): Empty {
    return {};
  }

  @Handles(runnerProtocol.readMail)
  readMail(): { mail: Mail[] } {
    return { mail: [] };
  }

  @OnEvents('task.assigned', 'agent.released', 'approval.wanted', 'approvals.withdrawn')
  async follow(_tx: Transaction, _events: MusterEvent[]): Promise<void> {}
}
