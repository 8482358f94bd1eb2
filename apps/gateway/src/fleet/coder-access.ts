import { coderSettingsFrom } from '@muster/coder';
import { type Caller, MusterError } from '@muster/contracts';
import { asMusterError, CoderFleet } from '@muster/fleet';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable } from '@nestjs/common';
import { coderVariables, type GatewaySettings } from '../settings';

/** The stack's Coder, if it has one. Coder's tasks are in no project, so only a token for all projects reaches them. */
@Injectable()
export class CoderAccess {
  private readonly coder: CoderFleet | undefined;

  constructor(@Inject(SETTINGS) settings: GatewaySettings) {
    const coderSettings = coderSettingsFrom(coderVariables(settings));
    this.coder = coderSettings && new CoderFleet(coderSettings);
  }

  visibleTo({ projects }: Caller): CoderFleet | undefined {
    return projects === null ? this.coder : undefined;
  }

  /** For a route that has checked its caller. */
  async use<T>(action: (coder: CoderFleet) => Promise<T>): Promise<T> {
    if (!this.coder)
      throw new MusterError(
        'invalid_state',
        'This stack has no Coder. Start it with CODER_URL and CODER_SESSION_TOKEN set.',
      );
    try {
      return await action(this.coder);
    } catch (error) {
      throw asMusterError(error);
    }
  }
}
