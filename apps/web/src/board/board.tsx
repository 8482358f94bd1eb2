import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Board(): ReactNode {
  return <Page title="Board">{null}</Page>;
}
