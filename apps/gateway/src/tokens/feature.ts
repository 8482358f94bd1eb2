import type { Feature } from '@muster/platform';
import { Access } from './access';
import { TokensRepository } from './tokens.repository';

export const tokensFeature: Feature = { providers: [Access, TokensRepository] };
