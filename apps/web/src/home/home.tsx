import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Home(): ReactNode {
  return <Page title="Home">{null}</Page>;
}
