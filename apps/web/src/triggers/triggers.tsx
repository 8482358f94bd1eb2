import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Triggers(): ReactNode {
  return <Page title="Triggers">{null}</Page>;
}
