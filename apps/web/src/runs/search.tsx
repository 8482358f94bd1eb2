import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Search(): ReactNode {
  return <Page title="Search">{null}</Page>;
}
