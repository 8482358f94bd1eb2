import { MusterError, type Role } from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { IncomingHttpHeaders } from 'node:http';
import type { GatewaySettings } from '../settings';
import { roleIncludes } from './roles';
import { TokensRepository } from './tokens.repository';

@Injectable()
export class Access implements OnModuleInit {
  constructor(
    private readonly tokens: TokensRepository,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.tokens.save('admin', this.settings.MUSTER_ADMIN_TOKEN, 'admin');
  }

  /** Throws unless the request bears a token with this role. */
  async require(needed: Role, { authorization = '' }: IncomingHttpHeaders): Promise<void> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) {
      throw new MusterError(
        'unauthorized',
        'Send "Authorization: Bearer TOKEN". A local stack keeps its token in connection.json, in MUSTER_HOME.',
      );
    }
    const role = await this.tokens.roleOf(token);
    if (!role)
      throw new MusterError('unauthorized', 'This stack does not know the token. Check MUSTER_TOKEN.');
    if (!roleIncludes(role, needed))
      throw new MusterError('forbidden', `This needs a token with the role ${needed}.`);
  }
}
