import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function RunView(): ReactNode {
  return <Page title="RunView">{null}</Page>;
}
