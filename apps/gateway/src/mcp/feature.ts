import type { Feature } from '@muster/platform';
import { McpEndpoint } from './mcp-endpoint';
import { Toolbox } from './toolbox';

export const mcpFeature: Feature = {
  providers: [McpEndpoint, Toolbox],
};
