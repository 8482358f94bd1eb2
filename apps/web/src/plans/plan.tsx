import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function PlanView(): ReactNode {
  return <Page title="PlanView">{null}</Page>;
}
