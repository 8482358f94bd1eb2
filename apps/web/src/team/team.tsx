import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Team(): ReactNode {
  return <Page title="Team">{null}</Page>;
}
