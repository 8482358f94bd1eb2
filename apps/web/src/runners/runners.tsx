import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Runners(): ReactNode {
  return <Page title="Runners">{null}</Page>;
}
