import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function AgentView(): ReactNode {
  return <Page title="AgentView">{null}</Page>;
}
