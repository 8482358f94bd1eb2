import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function ApprovalView(): ReactNode {
  return <Page title="ApprovalView">{null}</Page>;
}
