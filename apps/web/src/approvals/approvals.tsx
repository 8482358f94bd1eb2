import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Approvals(): ReactNode {
  return <Page title="Approvals">{null}</Page>;
}
