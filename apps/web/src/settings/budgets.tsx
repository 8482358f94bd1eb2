import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Budgets(): ReactNode {
  return <Page title="Budgets">{null}</Page>;
}
