import type { ReactNode } from 'react';
import { Page } from '../../ui/page';

export function NewPlan(): ReactNode {
  return <Page title="NewPlan">{null}</Page>;
}
