import type { ReactNode } from 'react';
import { Page } from '../ui/page';

export function DiscussionList(): ReactNode {
  return <Page title="DiscussionList">{null}</Page>;
}
