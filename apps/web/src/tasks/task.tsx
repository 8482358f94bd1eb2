import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function TaskView(): ReactNode {
  return <Page title="TaskView">{null}</Page>;
}
