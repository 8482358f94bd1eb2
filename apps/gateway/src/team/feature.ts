import type { Feature } from '@muster/platform';
import { SubAgentTools } from './sub-agent-tools';

export const teamFeature: Feature = {
  providers: [SubAgentTools],
};
