import type { Feature } from '@muster/platform';
import { Access } from './access';
import { AccessTables } from './access-tables.migration';
import { AuditLog } from './audit-log';
import { LiveTokens } from './live-tokens';
import { SignIn } from './sign-in';
import { TokensController } from './tokens.controller';
import { TokensRepository } from './tokens.repository';

export const tokensFeature: Feature = {
  controllers: [TokensController],
  providers: [Access, AuditLog, LiveTokens, SignIn, TokensRepository],
  migrations: [AccessTables],
};
