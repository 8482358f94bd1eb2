import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Tokens(): ReactNode {
  return <Page title="Tokens">{null}</Page>;
}
