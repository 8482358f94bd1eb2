import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Parked(): ReactNode {
  return <Page title="Parked">{null}</Page>;
}
