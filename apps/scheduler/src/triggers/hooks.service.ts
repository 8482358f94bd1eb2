import { type InternalInput, type internalOperations, MusterError, type OutputOf } from '@muster/contracts';
import { Database } from '@muster/platform';
import { Injectable } from '@nestjs/common';
import { Secrets } from '../webhooks/secrets';
import { passes } from './filter';
import { Firer } from './firer';
import { readDelivery } from './read-delivery';
import { isSigned } from './signatures';
import { TriggersRepository } from './triggers.repository';

export type Receipt = OutputOf<typeof internalOperations.receiveDelivery>;

const ignored = (detail: string): Receipt => ({ outcome: 'ignored', detail });

/** Takes incoming webhooks. Nothing of one is read or stored before its signature is found good. */
@Injectable()
export class HooksService {
  constructor(
    private readonly database: Database,
    private readonly triggers: TriggersRepository,
    private readonly secrets: Secrets,
    private readonly firer: Firer,
  ) {}

  async receive({ triggerId, headers, body: base64 }: InternalInput<'receiveDelivery'>): Promise<Receipt> {
    const body = Buffer.from(base64, 'base64');
    const trigger = await this.triggers.findById(this.database, triggerId);
    const { webhook: scheme, on, filter } = trigger?.definition ?? {};
    const secret =
      trigger && (await this.secrets.find(this.database, { id: trigger.id, type: 'signing secret' }));
    // One answer for all, so that a stranger learns nothing of which triggers there are.
    if (!scheme || !secret || !isSigned(scheme, secret, headers, body)) {
      const message =
        "The delivery is not signed with this trigger's secret. Check the URL, the secret and the clock.";
      throw new MusterError('unauthorized', message);
    }

    const occasion = readDelivery(scheme, headers, body);
    if (scheme === 'github' && occasion.event === 'ping') return ignored('The signature is good.');
    if (on?.length && !on.includes(occasion.event))
      return ignored(`The trigger is not for ${occasion.event}.`);
    if (!passes(filter, occasion.payload)) return ignored("It does not match the trigger's filter.");

    const fired = await this.database.transaction((tx) =>
      this.firer.fire(tx, trigger.id, occasion, { retriesRefused: true }),
    );
    if (!fired) return ignored('The trigger is paused.');
    const { id: firingId, status, error } = fired.firing;
    if (!fired.isNew) return { outcome: 'repeated', detail: 'This delivery has come before.', firingId };
    // An error, so that the sender knows to deliver it again. Only its hourly limit cuts off a delivery.
    if (status === 'cut_off') {
      const wait = await this.triggers.secondsToNextHour(this.database);
      throw new MusterError('rate_limited', `${error} Deliver it again in ${wait} s.`, [], wait);
    }
    if (status === 'skipped')
      throw new MusterError('invalid_state', `${error} Deliver it again when that is over.`);
    return { outcome: 'fired', detail: 'It has started.', firingId };
  }
}
