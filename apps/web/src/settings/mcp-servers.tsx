import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function McpServers(): ReactNode {
  return <Page title="McpServers">{null}</Page>;
}
