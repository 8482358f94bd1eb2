import { Bus, request } from '@muster/bus';
import { internalOperations, MusterError, type Role, type RunCaller } from '@muster/contracts';
import { SETTINGS } from '@muster/platform';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { IncomingHttpHeaders } from 'node:http';
import type { GatewaySettings } from '../settings';
import { roleIncludes } from './roles';
import { TokensRepository } from './tokens.repository';

function tokenIn({ authorization = '' }: IncomingHttpHeaders): string {
  const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (token) return token;
  throw new MusterError(
    'unauthorized',
    'Send "Authorization: Bearer TOKEN". A local stack keeps its token in connection.json, in MUSTER_HOME.',
  );
}

@Injectable()
export class Access implements OnModuleInit {
  constructor(
    private readonly tokens: TokensRepository,
    private readonly bus: Bus,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.tokens.save('admin', this.settings.MUSTER_ADMIN_TOKEN, 'admin');
  }

  /** The run whose token the request bears. Such a token is good for nothing else, and dies with its lease. */
  async requireRun(headers: IncomingHttpHeaders): Promise<RunCaller> {
    const run = await request(this.bus, internalOperations.findRunByToken, { token: tokenIn(headers) });
    if (run) return run;
    throw new MusterError('unauthorized', 'This endpoint takes the token of a run that is under way.');
  }

  /** Throws unless the request bears a token with this role. */
  async require(needed: Role, headers: IncomingHttpHeaders): Promise<void> {
    const role = await this.tokens.roleOf(tokenIn(headers));
    if (!role)
      throw new MusterError('unauthorized', 'This stack does not know the token. Check MUSTER_TOKEN.');
    if (!roleIncludes(role, needed))
      throw new MusterError('forbidden', `This needs a token with the role ${needed}.`);
  }
}
