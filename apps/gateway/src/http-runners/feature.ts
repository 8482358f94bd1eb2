import type { Feature } from '@muster/platform';
import { LongPolls } from './long-polls';
import { ProtocolRoutes } from './protocol-routes';

export const httpRunnersFeature: Feature = { providers: [LongPolls, ProtocolRoutes] };
