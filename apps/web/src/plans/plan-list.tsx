import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function PlanList(): ReactNode {
  return <Page title="PlanList">{null}</Page>;
}
