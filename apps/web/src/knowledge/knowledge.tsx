import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Knowledge(): ReactNode {
  return <Page title="Knowledge">{null}</Page>;
}
