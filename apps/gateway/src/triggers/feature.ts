import type { Feature } from '@muster/platform';
import { HookRoute } from './hook-route';
import { TriggersController } from './triggers.controller';

export const triggersFeature: Feature = { controllers: [TriggersController], providers: [HookRoute] };
