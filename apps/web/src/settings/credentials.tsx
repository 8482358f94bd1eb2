import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Credentials(): ReactNode {
  return <Page title="Credentials">{null}</Page>;
}
