import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function Projects(): ReactNode {
  return <Page title="Projects">{null}</Page>;
}
