import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function RunList(): ReactNode {
  return <Page title="RunList">{null}</Page>;
}
