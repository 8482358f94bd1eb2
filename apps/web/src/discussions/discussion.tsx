import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function DiscussionView(): ReactNode {
  return <Page title="DiscussionView">{null}</Page>;
}
