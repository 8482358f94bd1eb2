import type { ServiceName } from '@muster/contracts';
import type { CommonSettings } from './config';

/** Which service this is, and the settings that all services share. */
export class ServiceIdentity {
  constructor(
    readonly name: ServiceName,
    readonly settings: CommonSettings,
    readonly eventSpacingMs?: number,
  ) {}
}
